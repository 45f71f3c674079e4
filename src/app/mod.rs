//! The command line and the window.

mod adapters;
mod args;
mod headless;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod huge_pages;
mod info;
mod interrupt;
mod loading;
mod open;
mod values;
mod window;

use std::io::Write;
use std::process::ExitCode;

use args::{Args, Command};
use clap::{CommandFactory, Parser};

use crate::Error;

/// Why the command stops short.
enum Failure {
    /// The arguments make no sense, whatever the files hold.
    Usage(String),
    Failed(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

type Outcome<T = ()> = Result<T, Failure>;

/// Runs the `lampyr` command on the process's arguments.
pub fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    huge_pages::restart_with_huge_pages();
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off")).init();
    let args = Args::parse();
    interrupt::clear_up_when_interrupted();
    let outcome = match &args.command {
        Some(Command::Info(request)) => info::run(request),
        Some(Command::Adapters) => adapters::run(),
        Some(Command::Completions { shell }) => print_completions(*shell),
        None if args.is_headless() => headless::run(&args),
        None => window::run(args),
    };
    let (message, status) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Usage(message)) => (message, 2),
        Err(Failure::Failed(error)) => (error.to_string(), 1),
    };
    eprintln!("error: {message}");
    ExitCode::from(status)
}

fn print_completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Args::command(), "lampyr", &mut script);
    print(String::from_utf8_lossy(&script))
}

/// Puts a result on standard output. A reader that has gone, as `head` does, is no failure.
fn print(text: impl std::fmt::Display) -> Outcome {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::file("standard output", error).into())
        }
        _ => Ok(()),
    }
}

fn warn(notes: impl IntoIterator<Item = String>) {
    notes.into_iter().for_each(|note| eprintln!("warning: {note}"));
}
