//! From text to instructions whose operands are still text.

#[derive(Clone, Debug)]
pub struct Statement {
    /// With its `%`.
    pub result: Option<String>,
    /// `OpName`, `OpUnknown(opcode, length)`, or `!` and the instruction's first word.
    pub operation: String,
    /// The result's type is the first. A string has its opening quote, but no escapes.
    pub operands: Vec<String>,
    pub line: usize,
}

impl Statement {
    /// The operands that are ids.
    pub fn ids(&self) -> impl Iterator<Item = &String> {
        self.operands.iter().filter(|operand| operand.starts_with('%'))
    }

    pub fn operand(&self, position: usize) -> &str {
        self.operands.get(position).map_or("", String::as_str)
    }
}

struct Token {
    text: String,
    line: usize,
    starts_line: bool,
}

/// An instruction may go on over several lines.
pub fn parse(text: &str) -> Result<Vec<Statement>, String> {
    let mut statements: Vec<Statement> = Vec::new();
    let mut tokens = tokens(text).into_iter().peekable();
    while let Some(Token { text, line, starts_line }) = tokens.next() {
        if tokens.next_if(|next| next.text == "=").is_some() {
            let operation = tokens.next().ok_or(format!("line {line}: nothing follows `=`"))?.text;
            statements.push(Statement { result: Some(text), operation, operands: vec![], line });
        } else if is_operation(&text) || starts_line && text.starts_with('!') {
            statements.push(Statement { result: None, operation: text, operands: vec![], line });
        } else {
            let last = statements.last_mut();
            last.ok_or(format!("line {line}: `{text}` is no instruction"))?.operands.push(text);
        }
    }
    Ok(statements)
}

/// `OpenCL` is none.
fn is_operation(word: &str) -> bool {
    word.strip_prefix("Op").is_some_and(|name| name.starts_with(char::is_uppercase))
}

fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut characters = text.chars().peekable();
    let mut line = 1;
    while let Some(first) = characters.next() {
        let first_line = line;
        let mut text = String::from(first);
        match first {
            '\n' => {
                line += 1;
                continue;
            }
            ';' => {
                while characters.next_if(|&next| next != '\n').is_some() {}
                continue;
            }
            _ if first.is_whitespace() => continue,
            '"' => {
                while let Some(next) = characters.next().filter(|&next| next != '"') {
                    line += usize::from(next == '\n');
                    text.extend(if next == '\\' { characters.next() } else { Some(next) });
                }
            }
            _ => {
                let is_part = |text: &str, next: char| {
                    let is_in_parentheses = text.starts_with("OpUnknown(") && !text.ends_with(')');
                    is_in_parentheses || !next.is_whitespace() && next != ';'
                };
                while let Some(next) = characters.next_if(|&next| is_part(&text, next)) {
                    text.push(next);
                }
            }
        }
        let starts_line = tokens.last().is_none_or(|last| last.line < first_line);
        tokens.push(Token { text, line: first_line, starts_line });
    }
    tokens
}
