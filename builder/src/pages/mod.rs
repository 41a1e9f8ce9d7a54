//! What web pages say: articles, posts and their archives.

mod article;
mod body;
mod content;
mod hosts;
mod links;
pub mod markup;
mod post;
#[cfg(test)]
mod tests;

pub use article::Article;
pub use hosts::{has_videos, is_archive};
pub use post::{Post, medium, retrieve};
