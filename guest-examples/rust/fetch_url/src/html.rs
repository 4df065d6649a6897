//! Reduces a web page to its text and its links' addresses. It reads tags one by one and builds no
//! tree, which is enough for text that a model reads.

const UNSEEN: [&str; 4] = ["script", "style", "svg", "template"];
const BLOCKS: &str = "article blockquote br dd div dt footer h1 h2 h3 h4 h5 h6 header hr li main \
    nav ol p pre section table title tr ul";

pub fn to_text(mut html: &str) -> String {
    let mut text = String::new();
    let mut preformatted = false;
    let mut link = None;
    while let Some(at) = find_tag(html) {
        push_text(&mut text, &html[..at], preformatted);
        html = &html[at + 1..];
        if let Some(comment) = html.strip_prefix("!--") {
            html = comment.split_once("-->").map_or("", |(_, rest)| rest);
            continue;
        }
        let tag;
        (tag, html) = split_tag(html);
        let opens = !tag.starts_with('/');
        let mut words = tag.trim_start_matches('/').split(|c: char| c.is_whitespace() || c == '/');
        let name = words.next().unwrap_or("").to_ascii_lowercase();

        if BLOCKS.split(' ').any(|block| block == name) && !text.is_empty() && !text.ends_with('\n') {
            text.truncate(text.trim_end().len());
            text.push('\n');
        }
        match name.as_str() {
            "pre" => preformatted = opens,
            "li" if opens => text += "- ",
            "td" | "th" if !opens => text += " | ",
            "a" if opens => link = href(tag),
            "a" => text.extend(link.take().map(|address| format!(" ({})", decode(address)))),
            name if opens && UNSEEN.contains(&name) && !tag.ends_with('/') => html = skip_to_end(html, name),
            _ => {}
        }
    }
    push_text(&mut text, html, preformatted);
    text.trim_end().to_owned()
}

/// A `<` with no name after it is text.
fn find_tag(html: &str) -> Option<usize> {
    let starts_tag = |c: char| c.is_ascii_alphabetic() || "/!?".contains(c);
    html.match_indices('<').map(|(at, _)| at).find(|at| html[at + 1..].starts_with(starts_tag))
}

/// Splits at the first `>` that is not in a quoted value.
fn split_tag(html: &str) -> (&str, &str) {
    let mut quote = None;
    for (at, c) in html.char_indices() {
        match (quote, c) {
            (None, '>') => return (&html[..at], &html[at + 1..]),
            (None, '"' | '\'') if html[..at].ends_with('=') => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            _ => {}
        }
    }
    (html, "")
}

fn skip_to_end<'a>(html: &'a str, name: &str) -> &'a str {
    let closes = |at: &usize| html.get(at + 2..at + 2 + name.len()).is_some_and(|tag| tag.eq_ignore_ascii_case(name));
    html.match_indices("</").map(|(at, _)| at).find(closes).map_or("", |at| &html[at..])
}

fn href(tag: &str) -> Option<&str> {
    let (_, value) = tag.split_once("href=")?;
    let address = match value.chars().next()? {
        quote @ ('"' | '\'') => value[1..].split(quote).next()?,
        _ => value.split_whitespace().next()?,
    };
    (!address.is_empty() && !address.starts_with('#')).then_some(address)
}

fn push_text(text: &mut String, html: &str, preformatted: bool) {
    for c in decode(html).chars() {
        if preformatted || !c.is_ascii_whitespace() {
            text.push(c);
        } else if !text.is_empty() && !text.ends_with([' ', '\n']) {
            text.push(' ');
        }
    }
}

/// Decodes numeric references and the most common names, and leaves others as they are.
fn decode(html: &str) -> String {
    let mut parts = html.split('&');
    let mut text = parts.next().unwrap_or("").to_owned();
    for part in parts {
        let known = part.split_once(';').and_then(|(name, rest)| Some((entity(name)?, rest)));
        let (c, rest) = known.unwrap_or(('&', part));
        text.push(c);
        text += rest;
    }
    text
}

fn entity(name: &str) -> Option<char> {
    Some(match name {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        "nbsp" => ' ',
        _ => {
            let number = name.strip_prefix('#')?;
            let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |hex| (hex, 16));
            char::from_u32(u32::from_str_radix(digits, radix).ok()?)?
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_becomes_its_text() {
        let page = "<!doctype html><title>T</title><SCRIPT>if (a<b) '</p>'</script><!-- <p>x -->\
            <p class='a>b'>1 < 2 &amp;\n  <b>&#x33;</b> &odd;</p>\
            <ul><li><a href=\"/x?a=1&amp;b=2\">link</a></ul><pre>a\n  b</pre>";
        assert_eq!(to_text(page), "T\n1 < 2 & 3 &odd;\n- link (/x?a=1&b=2)\na\n  b");
    }

    #[test]
    fn a_page_may_end_anywhere() {
        for page in ["é<", "é<a href='", "é<!--", "é<style>é</é"] {
            assert!(to_text(page).starts_with('é'));
        }
    }
}
