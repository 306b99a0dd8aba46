//! The batch scripts, with a stand-in for `srun`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::support::{FOOL, Lab, WINNER, assert_has};

#[test]
fn each_shard_is_one_task_with_its_cores() {
    let lab = Lab::new();
    lab.write("srun", "#!/bin/sh\necho \"$@\" > asked\nwhile [ \"${1#--}\" != \"$1\" ]; do shift; done\nexec \"$@\"");
    fs::set_permissions(lab.path("srun"), Permissions::from_mode(0o755)).unwrap();
    let games = format!("{WINNER} {FOOL} --games 4 --nodes 1 --openings startpos");
    let positions = "--network material --nodes 20 --positions 100";
    for (command, flags) in [("match", &games[..]), ("tournament", &games), ("datagen", positions)]
    {
        let script =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("scripts/slurm/{command}.sbatch"));
        assert_has(&fs::read_to_string(&script).unwrap(), "\n#SBATCH --ntasks=1\n");
        let mut task = Command::new(script);
        task.arg(command).args(shlex::split(flags).unwrap()).current_dir(lab.path(""));
        task.env("PATH", format!("{}:{}", lab.path("").display(), std::env::var("PATH").unwrap()));
        task.env("SLOPFISH", env!("CARGO_BIN_EXE_slopfish")).env("SLURM_CPUS_PER_TASK", "1");
        let ran =
            task.env("SLURM_ARRAY_TASK_ID", "2").env("SLURM_ARRAY_TASK_MAX", "2").output().unwrap();
        assert!(ran.status.success(), "{ran:?}");
        assert!(lab.read("asked").starts_with("--ntasks=1 --cpus-per-task=1 "));
    }
    for command in ["match", "tournament"] {
        assert_eq!(lab.tags(&format!("{command}/shard-2"), "Round"), ["3", "4"]);
    }
}
