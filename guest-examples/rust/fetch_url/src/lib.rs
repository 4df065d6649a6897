mod html;

use toolcell_sdk::http::Request;
use toolcell_sdk::text::{MAX_OUTPUT, is_binary};
use toolcell_sdk::{Failure, Result, tool};

/// Fetches a URL and returns its body as text, with the markup taken out of a web page. It reaches
/// only the hosts that a person has allowed.
#[tool(title = "Fetch a URL", category = "web")]
fn fetch_url(
    /// An `https://` or `http://` address.
    url: String,
    /// Returns a web page's HTML as it is.
    #[default]
    raw: bool,
    /// Bytes of the text to skip, to go on after a result that was cut.
    #[default]
    offset: usize,
) -> Result<String> {
    let request = Request::get(&url)?.header("user-agent", "toolcell-fetch-url");
    let response = request.send()?.error_for_status()?;
    let kind = response.header("content-type").unwrap_or("no stated type");
    if is_binary(&response.body) {
        let message = format!("the body is {} bytes of binary data ({kind:.100})", response.body.len());
        return Err(Failure::new("binary_body", message));
    }
    if !raw && kind.to_ascii_lowercase().starts_with("text/html") {
        return window(&html::to_text(&response.text()), offset);
    }
    window(&response.text(), offset)
}

fn window(text: &str, offset: usize) -> Result<String> {
    let total = text.len();
    if offset > total {
        return Err(Failure::new("invalid_range", format!("offset is past the end; the text has {total} bytes")));
    }
    let start = text.floor_char_boundary(offset);
    let end = text.floor_char_boundary(start + MAX_OUTPUT);
    let mut shown = text[start..end].to_owned();
    if end < total {
        shown += &format!("\n[Cut at byte {end} of {total}. Pass offset={end} for more.]");
    }
    Ok(shown)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_says_where_to_go_on() {
        let text = format!("a{}", "é".repeat(15_000));
        assert!(window(&text, 0).unwrap().ends_with("Pass offset=29999 for more.]"));
        assert_eq!(window(&text, 29_999).unwrap(), "é");
        assert_eq!(window("a", 2).unwrap_err().code, "invalid_range");
    }
}
