//! A fictional month of news, and scripted replies that take it through the LiveFact stages.
