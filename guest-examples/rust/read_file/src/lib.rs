use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use toolcell_sdk::text::{BOM, MAX_OUTPUT, count, is_binary};
use toolcell_sdk::{Context, Failure, Result, WorkspacePath, tool};

/// Reads a text file, or a range of its lines. A long result is cut, and ends with a note in
/// square brackets that says how to go on.
#[tool(title = "Read a file", category = "files", needs(read = "."))]
fn read_file(
    /// The file, relative to the workspace.
    path: WorkspacePath,
    /// The first line to return, counting from 1.
    #[default(1)]
    #[schemars(range(min = 1))]
    start_line: usize,
    /// The last line to return. By default, the file's last.
    #[schemars(range(min = 1))]
    end_line: Option<usize>,
    /// Bytes to skip in the first line, to go on in a line that was cut.
    #[default]
    skip_bytes: usize,
) -> Result<String> {
    path.require_file()?;
    let file = File::open(&path).context(&path)?;
    let reader = BufReader::with_capacity(32 << 10, &file);
    read(reader, start_line, end_line.unwrap_or(usize::MAX), skip_bytes).map_err(|failure| {
        // Hosts disagree on the error for reading a folder.
        if file.metadata().is_ok_and(|metadata| metadata.is_dir()) {
            return Failure::new("is_a_folder", format!("{path}: it is a folder, not a file"));
        }
        Failure::new(failure.code, format!("{path}: {}", failure.message))
    })
}

fn read(mut reader: impl BufRead, first: usize, last: usize, skip_bytes: usize) -> Result<String> {
    if last < first {
        return Err(Failure::new("invalid_range", format!("end_line {last} is before start_line {first}")));
    }
    let start = reader.fill_buf()?;
    if is_binary(start) {
        return Err(Failure::new("binary_file", "it is a binary file, not text"));
    }
    if start.starts_with(BOM.as_bytes()) {
        reader.consume(BOM.len());
    }
    skip_lines(&mut reader, first - 1)?;
    skip_within_line(&mut reader, skip_bytes)?;

    let mut bytes = Vec::new();
    let mut note = None;
    for line in first..=last {
        let before = bytes.len();
        let room = (MAX_OUTPUT + 1 - before) as u64;
        if reader.by_ref().take(room).read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
        if bytes.len() <= MAX_OUTPUT {
            continue;
        }
        note = Some(if before > 0 {
            bytes.truncate(before);
            format!("[Cut after line {}. Pass start_line={line} for more.]", line - 1)
        } else {
            let starts_character = |&at: &usize| bytes[at] & 0xC0 != 0x80;
            let end = (MAX_OUTPUT - 3..=MAX_OUTPUT).rfind(starts_character).unwrap_or(MAX_OUTPUT);
            bytes.truncate(end);
            let next = skip_bytes + end;
            format!("\n[Cut inside line {line}. Pass start_line={line} and skip_bytes={next} for more.]")
        });
        break;
    }

    let text = String::from_utf8(bytes).unwrap_or_else(|error| {
        let text = String::from_utf8_lossy(error.as_bytes());
        format!("{text}\n[Bytes that are not UTF-8 are shown as \u{fffd}.]\n")
    });
    Ok(text + note.as_deref().unwrap_or(""))
}

fn skip_lines(reader: &mut impl BufRead, lines: usize) -> Result<()> {
    for skipped in 1..=lines {
        let length = reader.skip_until(b'\n')?;
        if reader.fill_buf()?.is_empty() {
            let total = count(if length == 0 { 0 } else { skipped }, "line");
            return Err(Failure::new("invalid_range", format!("start_line is past the end; it has {total}")));
        }
    }
    Ok(())
}

fn skip_within_line(reader: &mut impl BufRead, mut bytes: usize) -> Result<()> {
    while bytes > 0 {
        let buffer = reader.fill_buf()?;
        let step = bytes.min(buffer.len());
        if step == 0 || buffer[..step].contains(&b'\n') {
            return Err(Failure::new("invalid_range", "skip_bytes is past the end of the line"));
        }
        reader.consume(step);
        bytes -= step;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const END: usize = usize::MAX;

    #[test]
    fn a_small_file_comes_back_as_it_is() {
        for text in ["", "a", "a\r\nb\n\n"] {
            assert_eq!(read(text.as_bytes(), 1, END, 0).unwrap(), text);
            assert_eq!(read(format!("{BOM}{text}").as_bytes(), 1, END, 0).unwrap(), text);
        }
    }

    #[test]
    fn ranges_include_both_ends() {
        let text = &b"a\nb\nc\n"[..];
        assert_eq!(read(text, 2, 2, 0).unwrap(), "b\n");
        assert_eq!(read(text, 2, 9, 0).unwrap(), "b\nc\n");
        assert!(read(text, 4, END, 0).unwrap_err().message.ends_with("it has 3 lines"));
        assert_eq!(read(text, 2, 1, 0).unwrap_err().code, "invalid_range");
        assert_eq!(read(text, 1, END, 2).unwrap_err().code, "invalid_range");
    }

    #[test]
    fn other_bytes_are_named() {
        assert_eq!(read(&b"a\0"[..], 1, END, 0).unwrap_err().code, "binary_file");
        assert!(read(&b"caf\xe9"[..], 1, END, 0).unwrap().contains("not UTF-8"));
    }

    #[test]
    fn a_cut_says_where_to_go_on() {
        let lines = "123456789\n".repeat(4000);
        let text = read(lines.as_bytes(), 1, END, 0).unwrap();
        assert!(text.ends_with("9\n[Cut after line 3000. Pass start_line=3001 for more.]"));

        let line = format!("a{}", "é".repeat(15_001));
        let text = read(line.as_bytes(), 1, END, 0).unwrap();
        assert!(text.ends_with("é\n[Cut inside line 1. Pass start_line=1 and skip_bytes=29999 for more.]"));
        assert_eq!(read(line.as_bytes(), 1, END, 29_999).unwrap(), "éé");
    }
}
