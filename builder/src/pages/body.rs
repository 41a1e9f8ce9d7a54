//! The part of a page that is its article.

use std::collections::BTreeMap;

use dom_query::{Document, NodeRef};
use dom_smoothie::{Config, Readability, TextMode};

use super::markup::{select, squeezed};

const MOST_ELEMENTS: usize = 100_000;
/// Survives Readability, and so tells where in the page its paragraphs stood.
const MARK: &str = "data-claimbench";

const NEVER_TEXT: &str = "nav, dialog, button, select, svg, template, style, script, ins.adsbygoogle, amp-ad, \
    [role=navigation], [role=dialog], [role=banner], [role=contentinfo], [role=complementary]";
/// Words in the class or id of what surrounds or interrupts an article.
const CLUTTER: &str = "ad addthis ads adsbygoogle advert advertisement advertising breadcrumb breadcrumbs comments \
    consent cookie cookies cta disqus donate donation newsletter outbrain popup promo readmore recommended related \
    relatedposts share sharedaddy sharethis sharing sidebar signup subscribe subscription taboola tags trending";
const EMBEDS: &str =
    "blockquote[class], iframe[src*='facebook.com/plugins/post'], iframe[src*='facebook.com/plugins/video']";

pub struct Body<'a> {
    pub text: String,
    /// The element of the page that holds the text, with the embeds and links that Readability strips.
    pub element: NodeRef<'a>,
}

/// Takes the clutter out of the document.
pub fn find(document: &Document) -> Option<Body<'_>> {
    declutter(document);
    let blocks = select(document, "p, li, div, td, blockquote, pre, section, article");
    blocks.iter().enumerate().for_each(|(number, block)| block.set_attr(MARK, &number.to_string()));
    let config = Config { max_elements_to_parse: MOST_ELEMENTS, text_mode: TextMode::Formatted, ..Config::default() };
    let mut readability = Readability::with_document(document.clone(), None, Some(config)).ok()?;
    let article = readability.parse().ok()?;
    let lines = article.text_content.lines().map(squeezed).filter(|line| line.chars().any(char::is_alphanumeric));
    let mut lines: Vec<String> = lines.collect();
    lines.dedup();
    let kept = select(&readability.doc, &format!("#readability-page-1 [{MARK}]"));
    let kept = kept.iter().filter_map(|node| blocks.get(node.attr(MARK)?.parse::<usize>().ok()?));
    let element = common_ancestor(kept.copied().collect()).or_else(|| document.body())?;
    Some(Body { text: lines.join("\n"), element })
}

fn common_ancestor<'a>(nodes: Vec<NodeRef<'a>>) -> Option<NodeRef<'a>> {
    let lineage = |node: &NodeRef<'a>| std::iter::once(*node).chain(node.ancestors(None));
    let mut counts = BTreeMap::new();
    nodes.iter().flat_map(lineage).for_each(|node| *counts.entry(node.id).or_insert(0) += 1);
    let ancestor = lineage(nodes.first()?).find(|node| counts[&node.id] == nodes.len())?;
    if ancestor.has_name("p") { ancestor.parent() } else { Some(ancestor) }
}

fn declutter(document: &Document) {
    document.select(NEVER_TEXT).remove();
    let words: Vec<&str> = CLUTTER.split(' ').collect();
    let prose = |node: &NodeRef| -> usize {
        node.descendants_it().filter(|it| it.has_name("p")).map(|it| it.normalized_char_count()).sum()
    };
    let all_prose = prose(&document.root());
    for node in select(document, "body [class], body [id], aside, footer") {
        let names = format!("{} {}", node.class().unwrap_or_default(), node.id_attr().unwrap_or_default());
        let is_named = node.has_name("aside") || node.has_name("footer") || is_clutter(&names, &words);
        // A wrapper of the whole article may be called `has-sidebar`, and that of a post `social-share`.
        if is_named && prose(&node) * 3 <= all_prose && !dom_query::Selection::from(node).select("h1").exists() {
            if !dom_query::Selection::from(node).select(EMBEDS).exists() || names.contains("sidebar") {
                node.remove_from_parent();
            }
        }
    }
}

/// `relatedPosts` and `post__related-list` both have the words `related` and `post`.
fn is_clutter(names: &str, clutter: &[&str]) -> bool {
    let (mut spelt, mut follows_lower) = (String::from("-"), false);
    for c in names.chars() {
        if c.is_uppercase() && follows_lower || !c.is_alphanumeric() && !spelt.ends_with('-') {
            spelt.push('-');
        }
        spelt.extend(c.to_lowercase().filter(|c| c.is_alphanumeric()));
        follows_lower = c.is_lowercase();
    }
    spelt.push('-');
    let stands_alone = |at: usize, word: &str| spelt[..at].ends_with('-') && spelt[at + word.len()..].starts_with('-');
    clutter.iter().any(|word| spelt.match_indices(word).any(|(at, _)| stands_alone(at, word)))
}
