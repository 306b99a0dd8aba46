//! Which processes belong to a watch, and which of them are judged.

use std::collections::BTreeMap;
use std::path::Path;

use processes::{Entry, Identity, Table, is_own_users};

use crate::Role;
use crate::orphans::Orphans;

/// The kernel cuts a process's name to this length.
const NAME_BYTES: usize = 15;

/// Where a family begins.
pub enum Root {
    Process(Identity),
    Name {
        name: String,
        all_users: bool,
    },
    /// The keeper with this id, which adopts their orphans.
    ChildrenOf(u32),
}

/// The roots and their descendants. A member stays one when its parent dies.
pub struct Family {
    root: Root,
    only: Vec<String>,
    lab_commands: Vec<String>,
    own_pid: u32,
    roles: BTreeMap<Identity, Role>,
    orphans: Orphans,
}

impl Family {
    pub fn new(root: Root, only: Vec<String>, lab_commands: Vec<String>, own_pid: u32) -> Self {
        Self {
            root,
            only,
            lab_commands,
            own_pid,
            roles: BTreeMap::new(),
            orphans: Orphans::default(),
        }
    }

    /// The members in `table`, parents first.
    pub fn update<'a>(
        &mut self,
        table: &'a Table,
        arguments: impl Fn(u32) -> Option<Vec<String>>,
    ) -> Vec<(&'a Entry, Role)> {
        let mut members = self.members(table, &arguments);
        let orphans = self.find_orphans(table, &members);
        if !orphans.is_empty() {
            self.roles.extend(orphans.iter().map(|entry| (entry.process, Role::Judged)));
            members = self.members(table, &arguments);
        }
        self.roles = members.iter().map(|(entry, role)| (entry.process, *role)).collect();
        members
    }

    fn members<'a>(
        &self,
        table: &'a Table,
        arguments: &impl Fn(u32) -> Option<Vec<String>>,
    ) -> Vec<(&'a Entry, Role)> {
        table.walk(|entry, parent| {
            (entry.process.id != self.own_pid).then(|| self.role(entry, parent, arguments))?
        })
    }

    /// Processes that no sample saw with their first parent, and that may be a judged one's.
    fn find_orphans<'a>(&mut self, table: &'a Table, members: &[(&Entry, Role)]) -> Vec<&'a Entry> {
        let judged = members.iter().filter(|(_, role)| *role == Role::Judged);
        let judged: Vec<&Entry> = judged.map(|(entry, _)| *entry).collect();
        let is_new = |entry: &&Entry| !self.roles.contains_key(&entry.process);
        let newcomers: Vec<&Entry> = table.entries().iter().filter(is_new).collect();
        match self.root {
            Root::ChildrenOf(keeper) => {
                self.orphans.adopted_by(keeper, self.own_pid, table, &judged, &newcomers)
            }
            _ => self.orphans.at_large(table, &judged, &newcomers),
        }
    }

    fn role(
        &self,
        entry: &Entry,
        parent: Option<Role>,
        arguments: &impl Fn(u32) -> Option<Vec<String>>,
    ) -> Option<Role> {
        let lineage = [self.roles.get(&entry.process).copied(), parent];
        // Neither a new name nor a new parent excuses a worker.
        if lineage.contains(&Some(Role::Judged)) {
            return Some(Role::Judged);
        }
        let is_member = lineage.contains(&Some(Role::Excluded))
            || match &self.root {
                Root::Process(process) => entry.process == *process,
                Root::ChildrenOf(keeper) => entry.parent == *keeper,
                Root::Name { name, all_users } => {
                    let is_included = |_: &Role| *all_users || is_own_users(entry.process.id);
                    match self.role_by_name(entry, name, arguments).filter(is_included) {
                        Some(Role::Lab) => return Some(Role::Lab),
                        role => role.is_some(),
                    }
                }
            };
        let is_wanted = |name: &String| {
            self.role_by_name(entry, name, arguments).is_some_and(|role| role == Role::Judged)
        };
        let is_judged = || self.only.is_empty() || self.only.iter().any(is_wanted);
        is_member.then(|| if is_judged() { Role::Judged } else { Role::Excluded })
    }

    /// `None` unless `entry` is called `wanted`, which may be a path.
    fn role_by_name(
        &self,
        entry: &Entry,
        wanted: &str,
        arguments: &impl Fn(u32) -> Option<Vec<String>>,
    ) -> Option<Role> {
        let wanted = file_name(wanted);
        // Without an extension, it may as well be a wrapper that is called after its engine.
        let script = || {
            let extension = Path::new(wanted).extension()?;
            let scripts = processes::scripts_of(&entry.name, || arguments(entry.process.id));
            scripts.into_iter().find(|script| Path::new(script).extension() == Some(extension))
        };
        if script().is_some_and(|script| file_name(&script) == wanted) {
            return Some(Role::Judged);
        }
        let cut = &wanted.as_bytes()[..wanted.len().min(NAME_BYTES)];
        if entry.name != String::from_utf8_lossy(cut) {
            return None;
        }
        let arguments = arguments(entry.process.id)?;
        // A script's name follows its interpreter's.
        let is_spelled_out = || arguments.iter().take(3).any(|word| file_name(word) == wanted);
        if wanted.len() > NAME_BYTES && !is_spelled_out() {
            return None;
        }
        let is_lab = wanted.starts_with("slopfish")
            && arguments.get(1).is_some_and(|word| self.lab_commands.contains(word));
        Some(if is_lab { Role::Lab } else { Role::Judged })
    }
}

fn file_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(id: u32, start_ticks: u64, parent: u32, name: &str) -> Entry {
        Entry::new(Identity { id, start_ticks }, parent, name)
    }

    fn named(name: &str) -> Root {
        Root::Name { name: name.to_owned(), all_users: true }
    }

    fn roles(family: &mut Family, entries: &[Entry], command: &str) -> Vec<(u32, Role)> {
        let table = Table::of(entries.to_vec());
        let members = family.update(&table, |_| Some(command.split(' ').map(Into::into).collect()));
        members.iter().map(|(entry, role)| (entry.process.id, *role)).collect()
    }

    #[test]
    fn an_orphaned_worker_stays_judged_and_a_reused_pid_is_a_stranger() {
        let tree = [entry(2, 7, 30, "worker"), entry(30, 6, 20, "fish"), entry(20, 5, 1, "sh")];
        let mut family =
            Family::new(Root::Process(tree[2].process), vec!["fish".into()], vec![], 9);
        let expected = [(20, Role::Excluded), (30, Role::Judged), (2, Role::Judged)];
        assert_eq!(roles(&mut family, &tree, "fish"), expected);
        let later = [entry(2, 7, 1, "worker"), entry(20, 8, 1, "fish")];
        assert_eq!(roles(&mut family, &later, "fish"), [(2, Role::Judged)]);
    }

    #[test]
    fn a_name_matches_neither_the_monitor_nor_what_a_lab_command_runs() {
        let all = [entry(9, 1, 1, "slopfish"), entry(3, 1, 1, "slopfish"), entry(4, 2, 3, "rival")];
        let mut family = Family::new(named("slopfish"), vec![], vec!["match".into()], 9);
        assert_eq!(roles(&mut family, &all, "slopfish match"), [(3, Role::Lab)]);
    }

    #[test]
    fn an_adopted_process_is_judged_unless_it_is_older_than_every_judged_one() {
        // No real process has this id, so none lends it an output.
        const MONITOR: u32 = u32::MAX;
        let mut family = Family::new(Root::ChildrenOf(10), vec!["fish".into()], vec![], MONITOR);
        let all = [
            entry(11, 5, 10, "run.sh"),
            entry(12, 6, 10, "logger"),
            entry(14, 6, 10, "daemon"),
            entry(13, 6, 11, "fish"),
            entry(15, 7, 11, "tee"),
            entry(16, 7, 14, "worker"),
        ];
        let judged = |roles: Vec<(u32, Role)>| -> Vec<u32> {
            roles.iter().filter(|(_, role)| *role == Role::Judged).map(|(pid, _)| *pid).collect()
        };
        assert_eq!(judged(roles(&mut family, &all, "fish")), [14, 13, 16]);
        let after_its_end = [all[0].clone(), all[1].clone(), entry(17, 8, 10, "late")];
        assert_eq!(judged(roles(&mut family, &after_its_end, "fish")), [17]);
    }

    #[test]
    fn a_script_is_found_by_its_name_and_a_shell_that_mentions_it_is_not() {
        let find = |interpreter, command| {
            let mut family = Family::new(named("bot.py"), vec![], vec![], 9);
            roles(&mut family, &[entry(3, 1, 1, interpreter)], command).len()
        };
        assert_eq!(find("python3.11", "python3.11 -u entries/bot.py"), 1);
        assert_eq!(find("python3", "python3 other.py bot.py"), 0);
        assert_eq!(find("python3", "python3 -W ignore -X dev bot.py"), 1);
        assert_eq!(find("python3", "python3 -u other.py bot.py"), 0);
        assert_eq!(find("sh", "sh -ec ./bot.py"), 0);
        assert_eq!(find("vim", "vim bot.py"), 0);
    }

    #[test]
    fn a_long_name_must_match_beyond_what_the_kernel_keeps() {
        let all = [entry(3, 1, 1, "fairy-stockfish")];
        let mut family = Family::new(named("fairy-stockfish-14"), vec![], vec![], 9);
        assert_eq!(roles(&mut family, &all, "./fairy-stockfish-11"), []);
        assert_eq!(roles(&mut family, &all, "./fairy-stockfish-14"), [(3, Role::Judged)]);
    }
}
