//! Expands `@unroll` loops in the text. [`Shader`](crate::Shader) says why, and what is accepted.

use std::collections::HashMap;
use std::ops::Range;

use super::text::Text;
use super::tokens::{Token, closing, find, starts_with};
use crate::Result;

/// The most WGSL that unrolling may produce: far above any real shader,
/// and small enough that a mistaken bound fails at once.
const MAX_BYTES: usize = 4 << 20;
const MAX_NESTING: usize = 32;

/// The integer constants that loop bounds can use.
#[derive(Default)]
pub(super) struct Constants<'a> {
    module: HashMap<&'a str, &'a [Token<'a>]>,
    counters: Vec<(&'a str, u32)>,
}

impl<'a> Constants<'a> {
    /// Notes every `const` at module scope. They are evaluated only if a loop asks.
    pub(super) fn collect(&mut self, tokens: &'a [Token<'a>]) {
        let mut index = 0;
        while index < tokens.len() {
            if tokens[index].text == "{" {
                index = closing(tokens, index).unwrap_or(tokens.len());
            } else if tokens[index].text == "const"
                && let Some(equals) = find(tokens, index, "=")
                && let Some(end) = find(tokens, equals, ";")
            {
                self.module.insert(tokens[index + 1].text, &tokens[equals + 1..end]);
                index = end;
            }
            index += 1;
        }
    }

    /// Evaluates a constant expression. Splitting it at the last operator of the lowest precedence
    /// makes the operators left-associative.
    fn evaluate(&self, tokens: &[Token<'_>], depth: usize) -> Option<u32> {
        if depth > MAX_NESTING {
            return None;
        }
        let evaluate = |tokens| self.evaluate(tokens, depth + 1);
        if let Some(at) =
            last_operator(tokens, ["+", "-"]).or_else(|| last_operator(tokens, ["*", "/"]))
        {
            let (left, right) = (evaluate(&tokens[..at])?, evaluate(&tokens[at + 1..])?);
            return match tokens[at].text {
                "+" => left.checked_add(right),
                "-" => left.checked_sub(right),
                "*" => left.checked_mul(right),
                _ => left.checked_div(right),
            };
        }
        match tokens {
            [Token { text: "(", .. }, inner @ .., Token { text: ")", .. }] => evaluate(inner),
            [Token { text, .. }] => match self.counters.iter().rfind(|(name, _)| name == text) {
                Some(&(_, value)) => Some(value),
                None => match self.module.get(text) {
                    Some(value) => evaluate(value),
                    None => text.trim_end_matches(['u', 'i']).parse().ok(),
                },
            },
            _ => None,
        }
    }
}

fn last_operator(tokens: &[Token<'_>], operators: [&str; 2]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().rposition(|token| {
        depth += i32::from(token.text == ")") - i32::from(token.text == "(");
        depth == 0 && operators.contains(&token.text)
    })
}

/// Copies one source to the assembled text.
pub(super) struct Unroller<'a, 'b, 't> {
    pub(super) source: usize,
    pub(super) tokens: &'a [Token<'a>],
    pub(super) constants: &'b mut Constants<'a>,
    pub(super) text: &'b mut Text<'t>,
}

struct Loop<'a> {
    counter: &'a str,
    values: Range<u32>,
    step: usize,
    /// The tokens of the body, with its braces.
    body: Range<usize>,
}

impl<'a> Unroller<'a, '_, '_> {
    /// Copies `bytes`, in which the tokens `range` lie.
    pub(super) fn copy(&mut self, mut bytes: Range<usize>, range: Range<usize>) -> Result<()> {
        let mut index = range.start;
        while index < range.end {
            if !starts_with(&self.tokens[index..], &["@", "unroll"]) {
                index += 1;
                continue;
            }
            let at = self.tokens[index].start;
            let Loop { counter, values, step, body } = self
                .parse(index)
                .map_err(|message| self.text.error_in(self.source, at, message))?;
            self.text.push_source(self.source, bytes.start..at);
            let body_bytes = self.tokens[body.start].start..self.tokens[body.end - 1].end();
            for value in values.step_by(step) {
                if self.text.wgsl.len() > MAX_BYTES || self.constants.counters.len() > MAX_NESTING {
                    let message = "unrolling goes past 4 MiB of WGSL or 32 nested loops";
                    return Err(self.text.error_in(self.source, at, message));
                }
                self.text.push_generated(&format!("{{ const {counter} = {value}u; "));
                self.constants.counters.push((counter, value));
                self.copy(body_bytes.clone(), body.clone())?;
                self.constants.counters.pop();
                self.text.push_generated(" }\n");
            }
            (bytes.start, index) = (body_bytes.end, body.end);
        }
        self.text.push_source(self.source, bytes);
        Ok(())
    }

    fn parse(&self, at: usize) -> Result<Loop<'a>, &'static str> {
        const FORM: &str =
            "`@unroll` takes `for (var i = A; i < B; i++) { .. }`, or `i += C` as the step";
        const BOUNDS: &str = "the bounds of an `@unroll` loop must be made of unsigned integers, \
                              module constants and + - * /, and its step must be positive";
        let tokens = self.tokens;
        if !starts_with(&tokens[at..], &["@", "unroll", "for", "(", "var"]) {
            return Err(FORM);
        }
        let header_end = closing(tokens, at + 3).ok_or(FORM)?;
        let parts: Vec<_> = tokens[at + 5..header_end].split(|token| token.text == ";").collect();
        let [first @ [counter, ..], test, next] = parts[..] else { return Err(FORM) };
        let counter = counter.text;
        let value_after = |part: &[Token<'_>], prefix: &[&str]| {
            starts_with(part, prefix).then_some(()).ok_or(FORM)?;
            self.constants.evaluate(&part[prefix.len()..], 0).ok_or(BOUNDS)
        };
        let values = value_after(first, &[counter, "="])?..value_after(test, &[counter, "<"])?;
        let step = match starts_with(next, &[counter, "+", "+"]) {
            true => 1,
            false => value_after(next, &[counter, "+", "="])? as usize,
        };
        let open = header_end + 1;
        let close = closing(tokens, open).filter(|_| tokens[open].text == "{").ok_or(FORM)?;
        if step == 0 {
            return Err(BOUNDS);
        }
        if jumps_out(&tokens[open..close]) {
            return Err("an `@unroll` loop cannot `break` or `continue`; use an `if`");
        }
        Ok(Loop { counter, values, step, body: open..close + 1 })
    }
}

/// Whether a loop body has a `break` or a `continue` that belongs to that loop.
fn jumps_out(body: &[Token<'_>]) -> bool {
    let block_end = |from| find(body, from, "{").and_then(|open| closing(body, open));
    let (mut index, mut switch_end) = (0, 0);
    while index < body.len() {
        match body[index].text {
            "continue" => return true,
            "break" if index > switch_end => return true,
            "switch" => switch_end = switch_end.max(block_end(index).unwrap_or(0)),
            "for" | "while" | "loop" => index = block_end(index).unwrap_or(index),
            _ => {}
        }
        index += 1;
    }
    false
}
