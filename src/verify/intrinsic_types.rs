//! Matching a function type against the notation of `ir/intrinsics.txt`.

use crate::ir::Type;

/// One of the types that an intrinsic may have, such as `I (I, #i1)`.
pub(super) struct TypePattern {
    /// Several stand for a struct.
    results: Vec<&'static str>,
    params: Vec<&'static str>,
    is_variadic: bool,
}

impl TypePattern {
    pub fn parse(text: &'static str) -> TypePattern {
        let (results, params) =
            text.split_once('(').expect("each type in the list is a function's");
        TypePattern {
            results: words(results).collect(),
            params: words(params).collect(),
            is_variadic: params.ends_with("...)"),
        }
    }

    /// A bit for each argument that must be a constant.
    pub fn constant_arguments(&self) -> u8 {
        let mut bits = 0;
        for (position, word) in self.params.iter().enumerate() {
            if word.starts_with('#') {
                bits |= 1 << position;
            }
        }
        bits
    }

    pub fn matches(&self, ty: Type) -> bool {
        let Some((result, params, is_variadic)) = ty.as_function() else { return false };
        let results = match result.struct_body() {
            Some((fields, _)) if self.results.len() > 1 => fields,
            _ => &[result],
        };
        let has_the_shape = results.len() == self.results.len()
            && params.len() == self.params.len()
            && is_variadic == self.is_variadic;
        let words = self.results.iter().chain(&self.params).copied();
        let pairs: Vec<(&str, Type)> = words.zip(results.iter().chain(params).copied()).collect();
        // A letter stands for the type at its first place.
        let meaning =
            |letter: &str| pairs.iter().find(|(word, _)| *word == letter).map(|&(_, ty)| ty);
        has_the_shape && pairs.iter().all(|&(word, ty)| fits(word, ty, meaning))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', ',', '{', '}', '(', ')']).filter(|word| !matches!(*word, "" | "..."))
}

fn fits(word: &str, ty: Type, meaning: impl Fn(&str) -> Option<Type>) -> bool {
    if let Some((letter, relation)) = word.split_once('.') {
        return meaning(letter).is_some_and(|vector| match relation {
            "lane" => ty == vector.scalar(),
            "mask" => ty == vector.with_scalar(Type::I1),
            _ => ty.scalar().is_pointer() && ty == vector.with_scalar(ty.scalar()),
        });
    }
    if let Some(class) = TypeClass::of(word) {
        return (class.contains)(ty) && meaning(word) == Some(ty);
    }
    match word.trim_start_matches('#') {
        "any" => true,
        "ptr" => ty.is_pointer(),
        "iN" => ty.is_int(),
        exact => ty.to_string() == exact,
    }
}

/// What a letter may stand for.
struct TypeClass {
    contains: fn(Type) -> bool,
    description: &'static str,
}

impl TypeClass {
    fn of(letter: &str) -> Option<TypeClass> {
        let class = |contains, description| Some(TypeClass { contains, description });
        match letter {
            "I" | "J" => class(|ty| ty.scalar().is_int(), "an integer or a vector of them"),
            "F" | "G" => class(|ty| ty.scalar().is_float(), "a float or a vector of them"),
            "V" | "W" | "X" => class(Type::is_vector, "a vector"),
            "P" => class(Type::is_pointer, "a pointer"),
            "T" => class(|_| true, "any type"),
            _ => None,
        }
    }
}

/// A pattern in words, for the help line of an error.
pub(super) fn describe(pattern: &str) -> String {
    let mut clauses = Vec::new();
    for clause in words(pattern).filter_map(explain) {
        if !clauses.contains(&clause) {
            clauses.push(clause);
        }
    }
    let ty = format!("its type is `{}`", pattern.replace('#', ""));
    if clauses.is_empty() { ty } else { format!("{ty}, where {}", clauses.join(" and ")) }
}

/// `None` for a word that is a type by itself.
fn explain(word: &str) -> Option<String> {
    Some(match word.split_once('.') {
        Some((letter, "lane")) => format!("{word} is one lane of {letter}"),
        Some((letter, "mask")) => format!("{word} has an `i1` for each lane of {letter}"),
        Some((letter, _)) => format!("{word} has a pointer for each lane of {letter}"),
        None => format!("{word} is {}", TypeClass::of(word)?.description),
    })
}
