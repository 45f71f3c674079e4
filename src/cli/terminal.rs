//! All that the command prints. Messages quote names from files, so control characters are written as escapes.

use std::fmt::Display;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::{Error, Result};

/// Prints a result on standard output. A closed pipe, as after `head`, is not an error.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{}", escaped(&text.to_string())) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::file("standard output", error)),
        _ => Ok(()),
    }
}

/// Prints a message on standard error, and ignores failure to write. Later lines are indented, so that a name with a
/// line break cannot pass for a message of its own.
pub fn say(message: impl Display) {
    writeln!(io::stderr(), "{}", escaped(&with_flags(&message.to_string())).replace('\n', "\n  ")).ok();
}

pub fn warn(notes: impl IntoIterator<Item = String>) {
    notes.into_iter().for_each(|note| say(format_args!("warning: {note}")));
}

/// A bar that shows only if standard error is a terminal, and is cleared when it is dropped.
pub fn progress_bar(template: &str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Rewrites the library's wording for options, such as "the `frame` option", as flags, such as "--frame".
pub fn with_flags(message: &str) -> String {
    let names = message.split('`').filter(|name| name.chars().all(|letter| letter.is_ascii_lowercase()));
    names.fold(message.into(), |text, name| text.replace(&format!("the `{name}` option"), &format!("--{name}")))
}

/// Whether a terminal would act on `character`: a control character, or a bidirectional override.
pub fn is_terminal_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes control characters as JSON does, so that JSON output stays valid.
fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '\n' | '\t' => character.to_string(),
        _ if is_terminal_control(character) => format!("\\u{:04x}", u32::from(character)),
        _ => character.to_string(),
    };
    text.chars().map(escape).collect()
}
