//! Follows the quotes of delimited text on its way to the csv crate, which forgives their faults without a word.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::RangeInclusive;

#[derive(Clone, Copy, PartialEq)]
enum State {
    CellStart,
    Plain,
    Quoted,
    /// The end of the cell, unless another quote follows.
    AfterQuote,
}

/// Drops the spaces before a cell, so that `a, "b, c"` has two, and notes where a stray quote has taken in rows.
pub struct Quotes<R> {
    inner: R,
    separator: u8,
    state: State,
    line: u64,
    opened_on: u64,
    strays: VecDeque<u64>,
}

impl<R> Quotes<R> {
    pub fn new(inner: R, separator: u8) -> Self {
        Self { inner, separator, state: State::CellStart, line: 1, opened_on: 1, strays: VecDeque::new() }
    }

    pub fn inner(&self) -> &R {
        &self.inner
    }

    /// Whether a quote on these lines is closed on a later one, in the middle of a cell. Lines are asked for in order.
    pub fn has_stray_on(&mut self, lines: RangeInclusive<u64>) -> bool {
        let passed = self.strays.partition_point(|line| line <= lines.end());
        self.strays.drain(..passed).any(|line| lines.contains(&line))
    }

    /// Returns whether the byte is kept.
    fn follow(&mut self, byte: u8) -> bool {
        self.state = match (self.state, byte) {
            (State::CellStart, b' ') => return false,
            (State::CellStart, b'"') => {
                self.opened_on = self.line;
                State::Quoted
            }
            (State::Quoted, b'"') => State::AfterQuote,
            (State::Quoted, _) | (State::AfterQuote, b'"') => State::Quoted,
            _ if byte == b'\n' || byte == self.separator => State::CellStart,
            (State::AfterQuote, _) if byte != b' ' && self.line > self.opened_on => {
                self.strays.push_back(self.opened_on);
                State::Plain
            }
            _ => State::Plain,
        };
        self.line += u64::from(byte == b'\n');
        true
    }
}

impl<R: Read> Read for Quotes<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (read, mut kept) = (self.inner.read(buffer)?, 0);
            for position in 0..read {
                buffer[kept] = buffer[position];
                kept += usize::from(self.follow(buffer[position]));
            }
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}
