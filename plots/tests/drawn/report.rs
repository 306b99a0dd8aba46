use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::json;

use crate::records::{HOSTILE, HOSTILE_AS_SHOWN, PROCESSOR, Scratch, game, sweep};

/// Users' text in every place that a report shows it.
fn hostile_report() -> Scratch {
    let mut curve = sweep(HOSTILE, &[(1, 1e6, false), (2, 9e5, true)]);
    curve["gaps"] = json!([{"threads": 4, "cause": "failed", "reason": HOSTILE}]);
    curve["warnings"] = json!([HOSTILE]);
    curve["reason"] = json!(HOSTILE);
    curve["engine"]["options"] = json!([[HOSTILE, HOSTILE]]);
    let played = game([HOSTILE, "Old"], [1, 2, 3, 4, 5]);
    let scratch =
        Scratch::with(&[("<b> (1)", curve), ("m/<b>", played.clone()), ("m/[b]", played)]);
    scratch.runs().write_report(None, HOSTILE, 0).unwrap();
    scratch
}

#[test]
fn the_page_holds_everything_loads_nothing_and_keeps_text_as_text() {
    let page = hostile_report().read("report.html");
    assert_eq!(page.matches("<figure class=\"wide\"><svg ").count(), 3);
    assert_eq!(page.matches("viewBox=\"0 0 800 ").count(), 3, "each again for a phone");
    assert_eq!(page.matches("src:url(data:font/ttf;").count(), 2, "Cyrillic needs the full font");
    for wanted in [
        PROCESSOR,
        "<h3>Method</h3>",
        "1.00M (0.95M to 1.05M)",
        "Unavailable: cycles (no counters here)",
    ] {
        assert!(page.contains(wanted), "{wanted}");
    }
    assert!(page.contains("<h1>&lt;b&gt;&amp;&quot;|*x*` Жар魚[a](b)</h1>"));
    for unwanted in ["<b>", "\0", "\u{1b}", "\u{202e}", " src=", "<script"] {
        assert!(!page.contains(unwanted), "{unwanted:?}");
    }
    assert_eq!(page.matches("<link").count(), page.matches("href=\"data:,\">").count());
    assert_eq!(page.matches("url(").count(), page.matches("url(data:").count());
}

#[test]
fn the_markdown_links_its_charts_and_keeps_text_as_text() {
    let scratch = hostile_report();
    let markdown = scratch.read("report.md");
    let (_mark, markdown) = markdown.split_once('\n').unwrap();
    let (mut charts, mut runs_of_text) = (0, vec![String::new()]);
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Text(text) => *runs_of_text.last_mut().unwrap() += &text,
            Event::Start(Tag::Image { dest_url, .. }) => {
                assert!(scratch.path(&dest_url).is_file(), "{dest_url}");
                charts += 1;
            }
            Event::Html(_) | Event::InlineHtml(_) | Event::Code(_) => panic!("{event:?}"),
            Event::Start(Tag::Link { .. } | Tag::Emphasis) => panic!("{event:?}"),
            _ => runs_of_text.push(String::new()),
        }
    }
    assert_eq!(charts, 3);
    assert!(markdown.contains("\n\n- **Matches compared: m:** "), "it opens with the findings");
    assert!(runs_of_text.contains(&format!("4 threads failed: {HOSTILE_AS_SHOWN}.")));
    assert!(runs_of_text.contains(&HOSTILE_AS_SHOWN.to_owned()), "a table cell is whole");
    assert!(runs_of_text.iter().any(|text| text == "1.00M (0.95M to 1.05M)"));
}

#[test]
fn a_report_replaces_an_earlier_one_but_no_other_file() {
    let scratch = Scratch::with(&[("run", sweep("Fish", &[(1, 1e6, false)]))]);
    for title in ["First", "Second"] {
        scratch.runs().write_report(None, title, 0).unwrap();
        assert!(scratch.read("report.md").contains(&format!("\n# {title}\n")));
    }
    scratch.write("report.md", "My write-up");
    let error = scratch.runs().write_report(None, "Third", 0).unwrap_err().to_string();
    assert!(error.contains("report.md was not written by this command"), "{error}");
    assert_eq!(scratch.read("report.md"), "My write-up");
}
