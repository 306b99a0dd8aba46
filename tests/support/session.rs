//! A conversation with the engine's process.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};

use super::{PATIENCE, slopfish, wait_until};

pub struct Session {
    pub child: Child,
    lines: Receiver<String>,
}

impl Session {
    /// An unpinned engine, so that tests do not queue for one core.
    pub fn start(first_lines: &str) -> Self {
        Self::spawn(slopfish().args(["--core", "none"]), first_lines)
    }

    pub fn spawn(command: &mut Command, first_lines: &str) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) =
            (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        let mut session = Self { child, lines };
        session.send(first_lines);
        session
    }

    pub fn send(&mut self, lines: &str) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{lines}\n").as_bytes()).unwrap();
    }

    /// Sends `lines`, and returns the output up to and including a line that starts with `last`.
    pub fn ask(&mut self, lines: &str, last: &str) -> Vec<String> {
        self.send(lines);
        let mut heard = Vec::new();
        while !heard.last().is_some_and(|line: &String| line.starts_with(last)) {
            heard.push(
                self.lines
                    .recv_timeout(PATIENCE)
                    .unwrap_or_else(|cause| panic!("no {last:?} ({cause}) after {heard:#?}")),
            );
        }
        heard
    }

    /// The line that starts with `last`.
    pub fn reply(&mut self, lines: &str, last: &str) -> String {
        self.ask(lines, last).pop().unwrap()
    }

    /// Closes the input, and returns how the process ended with the rest of its output.
    pub fn close(mut self) -> (ExitStatus, Vec<String>) {
        drop(self.child.stdin.take());
        let rest = std::iter::from_fn(|| match self.lines.recv_timeout(PATIENCE) {
            Err(mpsc::RecvTimeoutError::Timeout) => panic!("the engine outlived its input"),
            line => line.ok(),
        });
        let rest = rest.collect();
        (self.child.wait().unwrap(), rest)
    }

    /// One file of /proc for each of the engine's threads, with the thread's name.
    pub fn threads(&self, file: &str) -> Vec<(String, String)> {
        let tasks = std::fs::read_dir(format!("/proc/{}/task", self.child.id())).unwrap();
        let read = |task: &std::path::Path, file| std::fs::read_to_string(task.join(file)).ok();
        tasks
            .map(|task| task.unwrap().path())
            .filter_map(|task| read(&task, "comm").zip(read(&task, file)))
            .collect()
    }

    /// The status of each search thread.
    pub fn searchers(&self) -> Vec<String> {
        let threads = self.threads("status").into_iter();
        threads.filter(|(name, _)| name.starts_with("search")).map(|(_, status)| status).collect()
    }

    /// The most memory that the process has held, apart from its code, which is large in a test build.
    pub fn peak_mebibytes(&self) -> usize {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let kibibytes = |key| word_after(&status, key).parse::<usize>().unwrap();
        (kibibytes("VmHWM:") - kibibytes("RssFile:")) >> 10
    }

    /// Waits until every search thread sleeps.
    pub fn await_rest(&self) {
        assert!(!self.searchers().is_empty(), "no search thread is seen");
        wait_until(|| self.searchers().iter().all(|status| word_after(status, "State:") == "S"));
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub fn word_after<'a>(text: &'a str, key: &str) -> &'a str {
    let word = text.split_whitespace().skip_while(|&word| word != key).nth(1);
    word.unwrap_or_else(|| panic!("no {key} in {text}"))
}

pub fn count_starting(lines: &[String], start: &str) -> usize {
    lines.iter().filter(|line| line.starts_with(start)).count()
}
