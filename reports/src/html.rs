//! The HTML pages: `index.html` with each scenario's page, and those that need no scripts.

mod document;
mod embedding;
mod index;
mod scenario_page;

pub(crate) use document::Markup;
pub(crate) use index::index_html;
pub(crate) use scenario_page::ScenarioPage;

use askama::Template;
use brakebench_text::printable;

use crate::Verdict;
use crate::document::Document;

const STYLE: &str = include_str!("../viewer/style.css");

#[derive(Template)]
#[template(path = "static.html")]
struct StaticPage<'a> {
    title: &'a str,
    overview: String,
    sections: Vec<(&'a str, String)>,
}

/// A page without scripts: an `overview`, whose links open `sections`. Each is an id and its markup.
pub(crate) fn static_page(overview: &Document<'_>, sections: Vec<(&str, String)>) -> String {
    let page = StaticPage {
        title: overview.title,
        overview: Markup::of(overview),
        sections,
    };
    printable(&page.render().expect("writing to memory cannot fail"))
}

impl Verdict {
    fn css_class(self) -> String {
        self.as_str().replace(' ', "-")
    }
}
