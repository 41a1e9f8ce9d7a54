//! What web pages say: articles, posts and their archives.
