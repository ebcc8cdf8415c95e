//! Messages on standard input and output.
//!
//! The transport of `lsp_server` ends at the first message that it cannot parse, which the protocol
//! wants answered, and believes any `Content-Length`.

use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::thread::Builder;

use lsp_server::{Connection, ErrorCode, Message};
use serde_json::{Value, json};

use super::lifecycle::serve;
use super::worker::Configure;

/// As [`serve`], on standard input and output.
///
/// # Errors
///
/// If either stream fails, or it is no longer known where a message begins.
pub fn serve_stdio(configure: Configure) -> io::Result<bool> {
    let (incoming, receiver) = crossbeam_channel::bounded(0);
    let (sender, outgoing) = crossbeam_channel::bounded::<Message>(0);
    let (failed, failure) = crossbeam_channel::bounded(1);
    let read = move || {
        let pass_on = |message| incoming.send(message).is_ok();
        // Before `incoming` is dropped, which ends the server.
        if let Err(error) = read_all(&mut io::stdin().lock(), pass_on) {
            let _ = failed.send(error);
        }
    };
    // Nobody joins the reader, as the input may stay open for ever.
    Builder::new().name("reader".into()).spawn(read)?;
    let write = move || outgoing.iter().try_for_each(|it| it.write(&mut io::stdout().lock()));
    let writer = Builder::new().name("writer".into()).spawn(write)?;
    let was_shut_down = serve(Connection { sender, receiver }, configure);
    writer.join().expect("writing does not panic")?;
    failure.try_recv().map_or(Ok(was_shut_down), Err)
}

fn read_all(input: &mut impl BufRead, pass_on: impl Fn(Message) -> bool) -> io::Result<()> {
    while let Some(frame) = Frame::read(input)? {
        match frame.decode() {
            Ok(Some(message)) => {
                let is_last = matches!(&message, Message::Notification(it) if it.method == "exit");
                if !pass_on(message) || is_last {
                    break;
                }
            }
            Ok(None) => {}
            Err(refusal) => {
                let text = refusal.to_string();
                let mut output = io::stdout().lock();
                write!(output, "Content-Length: {}\r\n\r\n{text}", text.len())?;
                output.flush()?;
            }
        }
    }
    Ok(())
}

struct Frame {
    is_utf8: bool,
    content: Vec<u8>,
}

impl Frame {
    /// `None` at the end of the input.
    fn read(input: &mut impl BufRead) -> io::Result<Option<Frame>> {
        const LONGEST_FIELD: u64 = 4096;
        let invalid = |message| io::Error::new(ErrorKind::InvalidData, message);
        let mut length: Option<u64> = None;
        let mut is_utf8 = true;
        loop {
            let mut line = String::new();
            if input.take(LONGEST_FIELD).read_line(&mut line)? == 0 {
                return Ok(None);
            }
            match line.trim_end().to_ascii_lowercase().split_once(':') {
                Some(("content-length", value)) => length = value.trim().parse().ok(),
                Some(("content-type", value)) => {
                    let charset =
                        value.split(';').find_map(|it| it.trim().strip_prefix("charset="));
                    is_utf8 =
                        charset.is_none_or(|it| matches!(it.trim_matches('"'), "utf-8" | "utf8"));
                }
                Some(_) => {}
                None if line.trim_end().is_empty() => break,
                None => return Err(invalid("a message has a malformed header")),
            }
        }
        let length = length.ok_or_else(|| invalid("a message has no valid Content-Length"))?;
        let mut content = Vec::new();
        if (input.take(length).read_to_end(&mut content)? as u64) < length {
            return Err(invalid("the input ends inside a message"));
        }
        Ok(Some(Frame { is_utf8, content }))
    }

    /// The message, or else the response that refuses it. No answer of the client's matters.
    fn decode(mut self) -> Result<Option<Message>, Value> {
        let refusal = |id: &Value, code: ErrorCode, message: String| {
            let id = Some(id).filter(|id| id.is_number() || id.is_string());
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": code as i32, "message": message}})
        };
        replace_lone_surrogates(&mut self.content);
        let value: Value = serde_json::from_str(&String::from_utf8_lossy(&self.content))
            .map_err(|error| refusal(&Value::Null, ErrorCode::ParseError, error.to_string()))?;
        let id = value["id"].clone();
        let has = |key| value.get(key).is_some();
        let message = if !has("method") && (has("result") || has("error")) {
            return Ok(None);
        } else if !self.is_utf8 {
            Err(serde::de::Error::custom("the only charset is utf-8"))
        } else if has("id") {
            serde_json::from_value(value).map(Message::Request)
        } else {
            serde_json::from_value(value).map(Message::Notification)
        };
        message.map(Some).map_err(|it| refusal(&id, ErrorCode::InvalidRequest, it.to_string()))
    }
}

/// An editor's text may hold half of a surrogate pair, which JSON can spell and a `String` cannot.
/// Its replacement is one unit of UTF-16 too, so later edits still fit.
fn replace_lone_surrogates(json: &mut [u8]) {
    let unit = |text: &[u8]| {
        u16::from_str_radix(str::from_utf8(text.strip_prefix(b"\\u")?.get(..4)?).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(gap) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += gap;
        at += match unit(&json[at..]) {
            Some(0xd800..0xdc00) if matches!(unit(&json[at + 6..]), Some(0xdc00..0xe000)) => 12,
            Some(0xd800..0xe000) => {
                json[at + 2..at + 6].copy_from_slice(b"fffd");
                6
            }
            _ => 2,
        };
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_lone_surrogates_are_replaced() {
        let mut json = *br"\ud83d\ude00 \ude00\uD83D\ud83d\ude00 \\ud83d \u00e9 \ud83d\";
        super::replace_lone_surrogates(&mut json);
        assert_eq!(&json, br"\ud83d\ude00 \ufffd\ufffd\ud83d\ude00 \\ud83d \u00e9 \ufffd\");
    }
}
