//! The `lampyr` command's entry point.

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::cli::args::{Args, Command};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::terminal::{self, print, say};
use crate::cli::{adapters, headless, info, interrupt};
use crate::viewer;

/// Runs the `lampyr` command on the process's arguments.
pub fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    crate::cli::huge_pages::restart_with_huge_pages();
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off")).init();
    interrupt::clear_up_when_interrupted();
    let outcome = parse_arguments().and_then(|args| match &args.command {
        Some(Command::Info(request)) => info::run(request),
        Some(Command::Adapters) => adapters::run(),
        Some(Command::Completions { shell }) => print_completions(*shell),
        None if args.is_headless() => headless::run(&args),
        None => viewer::run(args),
    });
    let Err(failure) = outcome else { return ExitCode::SUCCESS };
    say(format_args!("error: {failure}"));
    ExitCode::from(if matches!(failure, Failure::Usage(_)) { 2 } else { 1 })
}

fn print_completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Args::command(), "lampyr", &mut script);
    Ok(print(String::from_utf8_lossy(&script))?)
}

/// Exits the process on wrong usage, and after printing the help or the version.
fn parse_arguments() -> Outcome<Args> {
    Args::try_parse().map_err(|error| {
        // clap would echo the argument without escaping its control characters.
        if error.use_stderr()
            && std::env::args_os().any(|word| word.to_string_lossy().contains(terminal::is_terminal_control))
        {
            return Failure::Usage(error.to_string().trim_start_matches("error: ").trim_end().into());
        }
        error.exit()
    })
}
