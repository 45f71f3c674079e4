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
mod terminal;
mod values;
mod window;

use std::process::ExitCode;

use args::{Args, Command};
use clap::{CommandFactory, Parser};
use terminal::{print, say, warn};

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
    interrupt::clear_up_when_interrupted();
    let outcome = parse_arguments().and_then(|args| match &args.command {
        Some(Command::Info(request)) => info::run(request),
        Some(Command::Adapters) => adapters::run(),
        Some(Command::Completions { shell }) => print_completions(*shell),
        None if args.is_headless() => headless::run(&args),
        None => window::run(args),
    });
    let (message, status) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Usage(message)) => (message, 2),
        Err(Failure::Failed(error)) => (error.to_string(), 1),
    };
    say(format_args!("error: {message}"));
    ExitCode::from(status)
}

fn print_completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Args::command(), "lampyr", &mut script);
    Ok(print(String::from_utf8_lossy(&script))?)
}

/// Leaves the process on wrong usage, and after printing the help or the version.
fn parse_arguments() -> Outcome<Args> {
    Args::try_parse().map_err(|error| {
        // clap would quote the argument as it is.
        if error.use_stderr() && std::env::args_os().any(|word| word.to_string_lossy().contains(terminal::is_command)) {
            return Failure::Usage(error.to_string().trim_start_matches("error: ").trim_end().into());
        }
        error.exit()
    })
}
