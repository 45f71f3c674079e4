//! All that the command prints. Messages quote names from files, so control characters are written as escapes.

use std::fmt::Display;
use std::io::{self, Write};

use crate::{Error, Result};

/// Puts a result on standard output. A reader that has gone, as `head` does, is no failure.
pub(super) fn print(text: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{}", escaped(&text.to_string())) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::file("standard output", error)),
        _ => Ok(()),
    }
}

/// Puts a message on standard error. The work goes on if that is full or closed. Later lines are indented, so that a
/// name with a line break cannot pass for a message of its own.
pub(super) fn say(message: impl Display) {
    writeln!(io::stderr(), "{}", escaped(&message.to_string()).replace('\n', "\n  ")).ok();
}

pub(super) fn warn(notes: impl IntoIterator<Item = String>) {
    notes.into_iter().for_each(|note| say(format_args!("warning: {note}")));
}

/// Whether a terminal would act on it: a control character, or one that reorders the text around it.
pub(super) fn is_command(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The escapes are JSON's, so that JSON stays valid.
fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '\n' | '\t' => character.to_string(),
        _ if is_command(character) => format!("\\u{:04x}", u32::from(character)),
        _ => character.to_string(),
    };
    text.chars().map(escape).collect()
}
