//! Results go to standard output, and everything else to standard error.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::Once;

use anyhow::Result;
use claimbench_core::render::document::{Cell, Table};
use claimbench_core::render::text_table;
use serde_json::json;

use super::Asked;

pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut out = io::stdout().lock();
    let bytes = shown(bytes.as_ref(), out.is_terminal());
    match out.write_all(&bytes).and_then(|()| out.flush()) {
        // `head` has seen all that it wanted, which is no fault, and the command may have files left to write.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => {
            static ONCE: Once = Once::new();
            ONCE.call_once(|| say("The output was closed, so the rest of it is not printed."));
            Ok(())
        }
        written => written.map_err(super::files::unwritable("standard output".as_ref())),
    }
}

/// Results hold users' text, whose control characters a terminal would obey. A file or a pipe gets every byte.
pub fn shown(bytes: &[u8], is_terminal: bool) -> Cow<'_, [u8]> {
    let is_obeyed = |c: char| c.is_control() && c != '\n' && c != '\t';
    if is_terminal { String::from_utf8_lossy(bytes).replace(is_obeyed, " ").into_bytes().into() } else { bytes.into() }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value)? + "\n")
}

pub fn table(header: &[&str], rows: Vec<Vec<Cell>>) -> String {
    text_table(&Table { header: header.iter().map(|&name| name.to_owned()).collect(), rows, ..Table::default() })
}

/// The Python package sets `CLAIMBENCH_MESSAGES`, and gets each message as a line of JSON.
fn tell(kind: &str, message: String, question: Option<&Asked>) {
    let line = match kind {
        _ if std::env::var_os("CLAIMBENCH_MESSAGES").is_some_and(|form| form == "json") => {
            json!({"kind": kind, "message": message, "question": question}).to_string()
        }
        "note" => message,
        _ => format!("{kind}: {message}"),
    };
    // Messages quote users' files, so control characters are kept from the terminal.
    let line = line.replace(|c: char| c.is_control() && c != '\n', " ");
    // With standard error closed there is nobody left to tell.
    let _ = io::stderr().write_all((line + "\n").as_bytes());
}

pub fn say(message: impl Display) {
    tell("note", message.to_string(), None);
}

pub fn warn(message: impl Display) {
    tell("warning", message.to_string(), None);
}

pub fn fail(error: &anyhow::Error) {
    tell("error", format!("{error:#}"), error.downcast_ref());
}
