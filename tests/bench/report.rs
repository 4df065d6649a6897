//! The rows of a run, the goals that they are held to, and their chart.

use std::fmt::Write;
use std::sync::Mutex;

/// A row's label, its peer, and the ratio wanted.
const GOALS: [(&str, &str, f64); 18] = [
    ("Rust `greet`, back to back, sockets", "Wassette", 5.0),
    ("Rust `greet`, back to back, sockets", "ACT", 2.0),
    ("Rust `greet`, back to back, pipes", "Wassette", 5.0),
    ("Rust `greet`, back to back, pipes", "ACT", 2.0),
    ("TypeScript `greet`, 3 ms apart", "Wassette", 3.0),
    ("TypeScript `greet`, back to back", "Wassette", 3.0),
    ("Python `greet`, 3 ms apart", "Wassette", 5.0),
    ("Python `greet`, back to back", "Wassette", 3.0),
    ("read one small file", "Wassette", 5.0),
    ("regex search", "Wassette", 10.0),
    ("regex search", "`rg -uuu -j1`", 0.5),
    ("start to a complete list, 100 cached tools", "Wassette", 2.0),
    ("resident memory, 100 tools idle", "Wassette", 2.0),
    ("drop to first result, the first TypeScript tool", "Wassette", 1.0),
    ("drop to first result, a second TypeScript tool", "Wassette", 3.0),
    ("drop to first result, the first Python tool", "Wassette", 1.0),
    ("drop to first result, a second Python tool", "Wassette", 3.0),
    ("`greet` over HTTP, 16 at once", "Wassette", 3.0),
];

struct Bar {
    label: String,
    ratio: f64,
    goal: f64,
}

static BARS: Mutex<Vec<Bar>> = Mutex::new(Vec::new());

pub fn print_heading() {
    println!("| Work | toolcell | Peer | Ratio | Goal |\n| --- | --- | --- | --- | --- |");
}

/// `peer` is its name, its figure, and how many times better toolcell's is.
pub fn print_row(label: &str, ours: &str, peer: Option<(&str, String, f64)>) {
    let Some((name, theirs, ratio)) = peer else { return println!("| {label} | {ours} | | | |") };
    let goal = GOALS.iter().find(|(start, peer, _)| label.starts_with(start) && *peer == name).map(|(.., goal)| *goal);
    let verdict = goal.map(|goal| format!("{goal}x{} ", if ratio < goal { ", **missed**" } else { "" }));
    println!("| {label} | {ours} | {name} {theirs} | {ratio:.1}x | {}|", verdict.unwrap_or_default());
    let label = if name == "Wassette" { label.into() } else { format!("{label}, against {name}") };
    BARS.lock().unwrap().extend(goal.map(|goal| Bar { label: label.replace('`', ""), ratio, goal }));
}

/// A bar for each row that has a goal, as SVG.
pub fn chart() -> String {
    const LEFT: f64 = 370.0;
    const WIDTH: f64 = 380.0;
    const ROW: usize = 24;
    let bars = BARS.lock().unwrap();
    let most = bars.iter().map(|bar| bar.ratio.max(bar.goal)).fold(1.0, f64::max);
    let (x, bottom) = (|ratio: f64| LEFT + WIDTH * ratio / most, 64 + ROW * bars.len());
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 {height}" font-family="sans-serif" font-size="13" fill="#222">
<rect width="860" height="{height}" fill="#fff"/>
<text x="16" y="26" font-size="16" font-weight="bold">Times better than Wassette, or than the peer named</text>
<text x="16" y="46" fill="#555">A black mark is the goal. The dashed line is a tie.</text>
"##,
        height = bottom + 12
    );
    for (index, Bar { label, ratio, goal }) in bars.iter().enumerate() {
        let (colour, remark) = if ratio < goal { ("#d9822b", ", missed") } else { ("#2b7bba", "") };
        let (top, end, mark) = (64 + ROW * index, x(*ratio), x(*goal));
        let _ = writeln!(
            svg,
            r##"<g transform="translate(0 {top})"><text x="{:.0}" y="13" text-anchor="end">{label}</text><rect x="{LEFT}" width="{:.0}" height="16" fill="{colour}"/><path d="M{mark:.0} -2v20" stroke="#000" stroke-width="2"/><text x="{:.0}" y="13">{ratio:.1}x{remark}</text></g>"##,
            LEFT - 10.0,
            end - LEFT,
            end.max(mark).max(x(1.0)) + 8.0
        );
    }
    svg + &format!("<path d=\"M{:.0} 58V{bottom}\" stroke=\"#888\" stroke-dasharray=\"3\"/>\n</svg>\n", x(1.0))
}
