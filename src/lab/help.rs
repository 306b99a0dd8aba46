//! The list of commands in `--help`, grouped by job.

use std::fmt::Write;

use clap::Command;
use clap::builder::StyledStr;

const JOBS: [(&str, &[&str]); 6] = [
    ("Tune", &["tune", "sweep", "compare", "latency", "spsa", "profile"]),
    ("Verify", &["monitor", "audit", "bench"]),
    ("Play", &["match", "tournament", "analyse", "openings"]),
    ("Train", &["datagen", "train", "book"]),
    ("Draw", &["plot", "report"]),
    ("Set up", &["completions", "man"]),
];

/// clap has one heading for all commands, so each job's are set out as those of a stand-in.
pub fn grouped(program: Command) -> Command {
    let mut template = StyledStr::from("{about-with-newline}\n{usage-heading} {usage}\n\n");
    let heading = *program.get_styles().get_header();
    for (job, names) in JOBS {
        let commands = names.iter().filter_map(|name| program.find_subcommand(name).cloned());
        let ordered = commands.enumerate().map(|(place, command)| command.display_order(place));
        let stand_in = Command::new(job).disable_help_subcommand(true).subcommands(ordered);
        let list = stand_in.help_template("{subcommands}").render_help();
        _ = writeln!(template, "{heading}{job}:{heading:#}\n{}", list.ansi());
    }
    _ = write!(template, "{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    program.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_command_is_listed_once() {
        let program = crate::Cli::command();
        let help = super::grouped(program.clone()).render_help().to_string();
        for command in program.get_subcommands() {
            let line_start = format!("\n  {}  ", command.get_name());
            let (commands, _) = help.split_once("Options:").unwrap();
            assert_eq!(commands.matches(&line_start).count(), 1, "{line_start} in {help}");
        }
    }
}
