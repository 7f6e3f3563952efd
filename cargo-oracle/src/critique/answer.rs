//! What a critic printed, read as claims.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::markers::{CHARGE, CLOSING, OPENING};
use crate::report::critique::{Statement, Weight};

const VERSION: u64 = 1;

#[derive(Debug, Default)]
pub struct CriticAnswer {
    pub claims: Vec<Statement>,
    /// The number of an earlier claim, and why the critic takes it back.
    pub retractions: Vec<(u64, String)>,
    /// What could not be read. The claims that could be still count.
    pub flaw: Option<Flaw>,
}

#[derive(Debug, thiserror::Error)]
pub enum Flaw {
    #[error("its answer is empty")]
    Empty,
    #[error("its answer has no JSON object with `claims`")]
    NoAnswer,
    #[error("its JSON is not valid")]
    BrokenList,
    #[error("its JSON is not valid: {0}")]
    Json(serde_json::Error),
    #[error("its answer is of version {0}, not {VERSION}")]
    Newer(u64),
    #[error("its `claims` is not a list")]
    NoList,
    #[error("one of its claims has no `text`")]
    NoText,
}

/// Here and in its parts a field takes any value, so that one of the wrong type loses no claim.
#[derive(Deserialize)]
struct WrittenAnswer {
    claims: Value,
    #[serde(default)]
    version: Value,
    #[serde(default)]
    retractions: Value,
}

/// Other fields, such as a label that the critic gives itself, are ignored.
#[derive(Default, Deserialize)]
#[serde(default)]
struct WrittenClaim {
    text: Value,
    class: Value,
    severity: Value,
    file: Value,
    line: Value,
    lesson: Value,
    revisits: Value,
    probe: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Retraction {
    claim: Value,
    reason: Value,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Probe {
    Input { suite: Option<String>, input: Value },
    Bug { patch: String, suite: Option<String>, input: Option<Value> },
    Test { code: String, package: Option<String> },
    Fix { patch: String, cures: Value },
}

impl CriticAnswer {
    pub fn read(printed: &str) -> Self {
        let mut answer = Self::default();
        if answer.scan(&without_packet(printed)) == 0 {
            let flaw = if printed.trim().is_empty() { Flaw::Empty } else { Flaw::NoAnswer };
            answer.flaw.get_or_insert(flaw);
        }
        answer
    }

    /// Takes every answer in the text, so that a later one can't hide a claim. Says how many.
    fn scan(&mut self, mut text: &str) -> usize {
        let mut answers = 0;
        while let Some(start) = text.find('{') {
            if opens_claims(&text[..start]) {
                self.flaw.get_or_insert(Flaw::BrokenList);
            }
            let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter();
            let width = match values.next() {
                Some(Ok(value)) => {
                    answers += self.search(&value);
                    values.byte_offset()
                }
                Some(Err(error)) if begins_an_answer(&text[start + 1..]) => {
                    self.flaw = Some(Flaw::Json(error));
                    1
                }
                _ => 1,
            };
            text = &text[start + width..];
        }
        answers
    }

    /// A tool may wrap the model's words in JSON of its own.
    fn search(&mut self, value: &Value) -> usize {
        if let Some(answer) = fields(value) {
            self.flaw = self.take(answer).err().or(self.flaw.take());
            return 1;
        }
        // What is whole in an answer that is not, or a claim that was left out of the list.
        if let Some(claim) = fields(value).filter(|it: &WrittenClaim| it.probe.is_object()) {
            self.claims.extend(statement(claim));
            return 0;
        }
        match value {
            Value::Object(fields) => fields.values().map(|inner| self.search(inner)).sum(),
            Value::Array(items) => items.iter().map(|item| self.search(item)).sum(),
            Value::String(text) => self.scan(text),
            _ => 0,
        }
    }

    fn take(&mut self, answer: WrittenAnswer) -> Result<(), Flaw> {
        if let Some(version) = answer.version.as_u64().filter(|&version| version > VERSION) {
            return Err(Flaw::Newer(version));
        }
        let retractions = answer.retractions.as_array().into_iter().flatten();
        for Retraction { claim, reason } in retractions.filter_map(fields) {
            let reason = text(&reason).unwrap_or("no reason was given".into());
            self.retractions.extend(number(&claim).map(|id| (id, reason)));
        }
        let claims = answer.claims.as_array().ok_or(Flaw::NoList)?;
        let read: Vec<_> =
            claims.iter().filter_map(|claim| fields(claim).and_then(statement)).collect();
        let is_whole = read.len() == claims.len();
        self.claims.extend(read);
        if is_whole { Ok(()) } else { Err(Flaw::NoText) }
    }
}

/// Some programs print the prompt too, and what the change holds is no answer.
fn without_packet(printed: &str) -> String {
    // A critic may quote the first line alone.
    let is_echo = |start: &usize| {
        let rest = &printed[start + OPENING.len()..];
        rest.trim_start_matches(|c: char| c.is_whitespace() || "\\rn".contains(c))
            .starts_with(CHARGE)
    };
    let start = printed.match_indices(OPENING).map(|it| it.0).find(is_echo);
    match (start, printed.rfind(CLOSING).map(|end| end + CLOSING.len())) {
        (Some(start), Some(end)) if start < end => [&printed[..start], &printed[end..]].concat(),
        (Some(start), _) => printed[..start].to_owned(),
        (None, end) => printed[end.unwrap_or(0)..].to_owned(),
    }
}

/// Whether text that is no JSON ends where the first of a list of claims would begin.
fn opens_claims(text: &str) -> bool {
    let key = text.trim_end().strip_suffix('[').and_then(|it| it.trim_end().strip_suffix(':'));
    key.is_some_and(|key| key.trim_end_matches([' ', '"', '\'']).ends_with("claims"))
}

fn begins_an_answer(inside: &str) -> bool {
    let keys = ["\"claims\"", "\"version\"", "\"retractions\""];
    keys.iter().any(|key| inside.trim_start().starts_with(key))
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
}

fn number(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.trim().parse().ok())
}

/// Serde would also take a list for a struct.
fn fields<T: DeserializeOwned>(value: &Value) -> Option<T> {
    T::deserialize(value.as_object()?).ok()
}

fn statement(claim: WrittenClaim) -> Option<Statement> {
    let probe = Some(claim.probe).filter(|probe| !probe.is_null());
    let severity = text(&claim.severity).unwrap_or_default().to_lowercase();
    Some(Statement {
        text: text(&claim.text).or(probe.as_ref().map(|_| "(no text)".into()))?,
        class: text(&claim.class),
        severity: match &*severity {
            "high" | "critical" | "blocker" | "severe" => Weight::High,
            "low" | "minor" => Weight::Low,
            _ => Weight::Medium,
        },
        file: text(&claim.file),
        line: number(&claim.line),
        lesson: text(&claim.lesson),
        revisits: number(&claim.revisits),
        probe,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const ONE: &str = r#"{"claims": [{"text": "a } in text", "verified": true}]}"#;

    #[test]
    fn an_answer_of_version_1_is_read() {
        let answer =
            CriticAnswer::read(include_str!("../../../tests/fixtures/v1/critique-answer.json"));
        assert_eq!(
            (answer.flaw.is_none(), answer.retractions[0].0, answer.claims.len()),
            (true, 2, 5)
        );
        let probes = answer.claims.iter().filter_map(|claim| claim.probe.as_ref());
        assert_eq!(probes.filter(|probe| Probe::deserialize(*probe).is_ok()).count(), 4);
    }

    #[test]
    fn an_answer_is_found_wherever_a_model_puts_it() {
        for printed in [
            format!("\u{feff}{ONE}\r\n"),
            format!("In `fn f() {{ g() }}` I see {{this:\n```json\n{ONE}\n```\nThat is all."),
            format!("{ONE} On reflection: {{\"claims\": []}}"),
            serde_json::json!({ "type": "result", "result": format!("Here: {ONE}") }).to_string(),
            format!("{OPENING} {CHARGE} {ONE} {CLOSING} {ONE}"),
            format!("You say: {OPENING} Here: {ONE}"),
            serde_json::json!({ "a": format!("{OPENING}\n\n{CHARGE} {CLOSING}"), "b": ONE })
                .to_string(),
        ] {
            let answer = CriticAnswer::read(&printed);
            assert_eq!((answer.claims.len(), answer.flaw.is_none()), (1, true), "{printed}");
        }
    }

    #[test]
    fn a_whole_claim_in_a_broken_answer_is_kept() {
        let claim = r#"{"text": "a", "probe": {"kind": "input", "input": 1}}"#;
        for printed in [
            format!(r#"{{"claims": [{claim}, {{"text": "cut sho"#),
            format!(r#"Not {{"claims": []}} but {{"summary": "b", "claims": [{claim},]}}"#),
            claim.to_owned(),
        ] {
            let answer = CriticAnswer::read(&printed);
            assert_eq!((answer.claims.len(), answer.flaw.is_some()), (1, true), "{printed}");
        }
    }

    #[test]
    fn nonsense_is_no_approval() {
        assert!(CriticAnswer::read(r#"{"claims": []}"#).flaw.is_none());
        for printed in [
            "",
            "Looks good to me!",
            r#"{"approved": true}"#,
            r#"{"claims": "none"}"#,
            r#"{"claims": [7]}"#,
            r#"{"version": 2, "claims": []}"#,
            r#"{"claims": []} or rather {"claims": [{"text": "cut sho"#,
            &format!(r#"{OPENING} {CHARGE} {{"claims": []}} {CLOSING}"#),
            &format!(r#"{OPENING} {CHARGE} {{"claims": []}}"#),
            &"{\"a\":".repeat(5_000),
        ] {
            assert!(CriticAnswer::read(printed).flaw.is_some(), "{printed}");
        }
    }
}
