//! Runs a program as a user would, untouched by the developer's kubeconfig and locale.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

/// The binary under test: `const PODFIT: Podfit = Podfit(env!("CARGO_BIN_EXE_podfit"));`.
#[derive(Clone, Copy)]
pub struct Podfit(pub &'static str);

/// How a program ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Podfit {
    /// Starts in the repository's root, in English, with no kubeconfig and no standard input.
    pub fn command(self) -> Command {
        clean_command(Path::new(self.0))
    }

    pub fn run(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Outcome {
        Outcome::of(self.command().args(args))
    }

    /// Like [`Self::run`], with `input` on standard input.
    pub fn feed(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>, input: impl AsRef<[u8]>) -> Outcome {
        Outcome::of_fed(self.command().args(args), input.as_ref())
    }
}

pub(crate) fn clean_command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(crate::root()).stdin(Stdio::null()).env_clear();
    command.env("HOME", "/nonexistent").env("LC_ALL", "C.UTF-8");
    command.envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "LLVM_PROFILE_FILE"));
    command
}

impl Outcome {
    /// Runs a command to its end.
    pub fn of(command: &mut Command) -> Self {
        Self::of_fed(command, &[])
    }

    pub fn of_fed(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A program may refuse its input without reading all of it.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let (stdout, stderr) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
        let status = output.status.code().unwrap_or_else(|| panic!("{command:?}: {}\n{stderr}", output.status));
        Self { status, stdout, stderr }
    }

    /// Asserts the exit status, and shows the output if it is another.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n--- stdout\n{}\n--- stderr\n{}", self.stdout, self.stderr);
        self
    }

    /// Standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("not JSON ({error}), exit {}:\n{}\n{}", self.status, self.stdout, self.stderr),
        }
    }
}
