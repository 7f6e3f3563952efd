//! The output of a command that gives no verdict.

use std::io::{self, Write};

use serde_json::Value;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Plain {
    Text,
    Json,
}

impl Plain {
    pub fn print(self, text: &str, json: &Value) -> io::Result<()> {
        match self {
            Self::Text => write!(io::stdout(), "{text}"),
            Self::Json => writeln!(io::stdout(), "{json:#}"),
        }
    }
}
