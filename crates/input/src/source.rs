//! Opens files and pipes as UTF-8.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use podfit_model::{Location, Problem, msg};

pub fn start_of(path: &Path) -> Location {
    Location { file: if path == "-" { "stdin".into() } else { path.to_string_lossy().into() }, line: 1 }
}

pub fn open(path: &Path) -> Result<Box<dyn Read + Send>, Problem> {
    if path == "-" {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|error| unreadable(&start_of(path).file, &error))?))
}

pub fn read_all(bytes: impl Read, start: &Location) -> Result<String, Problem> {
    io::read_to_string(DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes))
        .map_err(|error| unreadable(&start.file, &error))
}

pub fn unreadable(file: &str, error: &dyn std::error::Error) -> Problem {
    msg!("input-unreadable", file = file, cause = error.to_string()).into()
}
