//! `cargo bench [WORD...]` times the cases whose names hold every word, on the adapter that `WGPU_BACKEND` picks.
//!
//! Each module is one section of the output, with a `run` that takes the [`Table`].

mod cases;
mod data;
mod endurance;
mod exports;
mod frames;
mod host;
mod start;
mod table;

use std::process::ExitCode;

use table::Table;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, without the flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    let mut table = Table::new(arguments.into_iter().filter(|argument| !argument.starts_with('-')).collect());
    let sections: [fn(&mut Table) -> lampyr::Result<()>; _] =
        [frames::run, host::run, start::run, exports::run, exports::run_drawings, endurance::run];
    let fault = match sections.iter().try_for_each(|run| run(&mut table)) {
        Ok(()) if table.is_empty() => "no case has all of those words in its name".into(),
        Ok(()) => return ExitCode::SUCCESS,
        Err(error) => error.to_string(),
    };
    eprintln!("error: {fault}");
    ExitCode::FAILURE
}
