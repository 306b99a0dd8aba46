//! What to call the engines of a comparison or a profile.

use arbiter::EngineSpec;

use super::EngineInfo;

/// The name that each was given, or else the first of its own name, its options and its command
/// that tells the engines apart. Equal ones are numbered.
pub(crate) fn names(specs: &[EngineSpec], infos: &[EngineInfo]) -> Vec<String> {
    let particular_options = |spec: &EngineSpec| {
        let own =
            spec.options.iter().filter(|it| !specs.iter().all(|all| all.options.contains(it)));
        let words: Vec<String> = own.map(|(name, value)| format!("{name}={value}")).collect();
        if words.is_empty() { "defaults".to_owned() } else { words.join(" ") }
    };
    let name_by = |way: &dyn Fn(&EngineSpec, &EngineInfo) -> String| -> Vec<String> {
        let name = |(spec, info): (&EngineSpec, _)| spec.name.clone().unwrap_or(way(spec, info));
        specs.iter().zip(infos).map(name).collect()
    };
    let own_names = name_by(&|_, info| info.name.clone());
    // Between programs, a name of options alone would credit those with the whole difference.
    let is_one_program =
        specs.iter().all(|it| it.command == specs[0].command && it.folder == specs[0].folder);
    let choices = [
        Some(own_names.clone()),
        is_one_program.then(|| name_by(&|spec, _| particular_options(spec))),
        Some(name_by(&|_, info| info.command.join(" "))),
        Some(name_by(&|spec, _| spec.command.clone())),
        Some(name_by(&|spec, _| format!("{} with {}", spec.command, particular_options(spec)))),
    ];
    let numbered = || (1..).zip(&own_names).map(|(n, name)| format!("{name} ({n})")).collect();
    let distinct = choices.into_iter().flatten().find(|names| stats::text::all_differ(names));
    distinct.unwrap_or_else(numbered)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names_of(engines: &[(&str, Option<&str>)]) -> Vec<String> {
        let describe = |&(command, hash): &(&str, Option<&str>)| {
            let options = Vec::from_iter(hash.map(|size| ("Hash".to_owned(), size.to_owned())));
            let file_name = command.rsplit('/').next().unwrap().to_owned();
            (
                EngineSpec { command: command.to_owned(), options, ..Default::default() },
                EngineInfo { name: "Bot".into(), command: vec![file_name], ..Default::default() },
            )
        };
        let (specs, infos): (Vec<_>, Vec<_>) = engines.iter().map(describe).unzip();
        names(&specs, &infos)
    }

    #[test]
    fn options_alone_name_only_the_settings_of_one_program() {
        assert_eq!(names_of(&[("./a", None), ("./a", Some("4"))]), ["defaults", "Hash=4"]);
        assert_eq!(names_of(&[("./a", None), ("./b", Some("4"))]), ["a", "b"]);
        assert_eq!(names_of(&[("old/a", None), ("new/a", Some("4"))]), ["old/a", "new/a"]);
        assert_eq!(
            names_of(&[("./a", None), ("./b", None), ("./b", Some("4"))]),
            ["./a with defaults", "./b with defaults", "./b with Hash=4"]
        );
        assert_eq!(names_of(&[("./a", None), ("./a", None)]), ["Bot (1)", "Bot (2)"]);
    }
}
