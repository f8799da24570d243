//! The small bugs that can be planted in a C file, and the harmless changes.

use std::ops::Range;
use std::path::{Path, PathBuf};

use brakebench_text::{Error, MAX_FILE_BYTES};
use tree_sitter::{Node, Parser, Tree};

/// Each operator or function, and what a slip of the hand or mind puts in its place.
#[rustfmt::skip]
const SWAPS: &[(&str, &str)] = &[
    ("+", "-"), ("-", "+"), ("*", "/"), ("/", "*"), ("%", "/"),
    ("<", ">"), ("<=", ">"), (">", "<"), (">=", "<"), ("==", "!="), ("!=", "=="),
    ("&&", "||"), ("||", "&&"), ("&", "|"), ("|", "&"), ("^", "&"), ("<<", ">>"), (">>", "<<"),
    ("+=", "-="), ("-=", "+="), ("*=", "/="), ("/=", "*="), ("|=", "&="), ("&=", "|="), ("++", "--"), ("--", "++"),
    ("fmin", "fmax"), ("fmax", "fmin"), ("fminf", "fmaxf"), ("fmaxf", "fminf"), ("MIN", "MAX"), ("MAX", "MIN"),
    ("fabs", ""), ("fabsf", ""), ("abs", ""), ("true", "false"), ("false", "true"),
];
/// Ours: more than rounding, and far less than any tolerance of a real part.
const NUDGE: f64 = 1.0 - 1e-5;
const MOST_QUOTED_CHARS: usize = 60;

pub struct SourceFile {
    /// From the working folder.
    pub path: PathBuf,
    /// As they are, whatever their encoding.
    pub bytes: Vec<u8>,
    tree: Tree,
}

/// One piece of a file replaced.
pub struct Edit<'a> {
    pub file: &'a SourceFile,
    place: Range<usize>,
    replacement: String,
}

impl SourceFile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = std::fs::read(path)
            .map_err(|cause| Error::in_file(path, format!("cannot be read: {cause}")))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(Error::in_file(
                path,
                format!("is larger than {MAX_FILE_BYTES} bytes"),
            ));
        }
        Ok(Self::parse(path.into(), bytes))
    }

    fn parse(path: PathBuf, bytes: Vec<u8>) -> Self {
        let mut parser = Parser::new();
        parser
            .set_language(&tree_sitter_c::LANGUAGE.into())
            .expect("the grammar suits the parser");
        let tree = parser.parse(&bytes, None).expect("nothing cancels it");
        Self { path, bytes, tree }
    }

    fn text(&self, node: Node<'_>) -> &str {
        node.utf8_text(&self.bytes).unwrap_or_default()
    }

    /// What the controller does when it runs: the bodies of its functions, and the values of its
    /// constants and macros. What it only declares to the bench is left alone.
    fn live_nodes(&self) -> Vec<Node<'_>> {
        let (mut live, mut waiting) = (Vec::new(), vec![(self.tree.root_node(), false)]);
        while let Some((node, is_live)) = waiting.pop() {
            let name = node
                .child_by_field_name("declarator")
                .map_or("", |own| self.text(own));
            let is_skipped = matches!(
                node.kind(),
                "array_declarator" | "type_descriptor" | "enum_specifier" | "ERROR"
            ) || node.kind() == "function_definition"
                && name.contains("brakebench_describe")
                || !is_live
                    && (node.child_by_field_name("type"))
                        .is_some_and(|own| self.text(own).starts_with("brakebench_"))
                    && node.kind() == "declaration";
            if is_skipped {
                continue;
            }
            live.extend((is_live || node.kind() == "preproc_arg").then_some(node));
            let is_live =
                is_live || ["compound_statement", "init_declarator"].contains(&node.kind());
            waiting.extend(
                node.children(&mut node.walk())
                    .map(|child| (child, is_live)),
            );
        }
        live.sort_by_key(Node::start_byte);
        live
    }

    fn edit(&self, place: Range<usize>, replacement: impl Into<String>) -> Edit<'_> {
        Edit {
            file: self,
            place,
            replacement: replacement.into(),
        }
    }

    /// The digits of a decimal number, without its sign and suffix, if `node` is one.
    fn number(&self, node: Node<'_>) -> Option<(Range<usize>, f64, bool)> {
        let word = self
            .text(node)
            .split_whitespace()
            .next()
            .filter(|_| matches!(node.kind(), "number_literal" | "preproc_arg"))?;
        let digits = word
            .trim_start_matches(['-', '('])
            .trim_end_matches(['u', 'U', 'l', 'L', 'f', 'F', ')']);
        let start = node.start_byte() + self.text(node).find(digits)?;
        let value = digits
            .parse()
            .ok()
            .filter(|_| digits.starts_with(|c: char| c.is_ascii_digit() || c == '.'))?;
        Some((
            start..start + digits.len(),
            value,
            digits.contains(['.', 'e', 'E']),
        ))
    }

    fn mutant_of(&self, node: Node<'_>) -> Option<Edit<'_>> {
        let field = |name| node.child_by_field_name(name);
        let swapped = |part: Node<'_>| {
            let (_, other) = SWAPS.iter().find(|(own, _)| *own == self.text(part))?;
            Some(self.edit(part.byte_range(), *other))
        };
        if let Some((place, value, is_real)) = self.number(node) {
            let other = if value == 0.0 { 1.0 } else { 2.0 * value };
            return Some(self.edit(
                place,
                if is_real {
                    format!("{other:?}")
                } else {
                    other.to_string()
                },
            ));
        }
        match node.kind() {
            "binary_expression" | "assignment_expression" | "update_expression" => {
                swapped(field("operator")?)
            }
            "call_expression" => swapped(field("function")?),
            "true" | "false" => swapped(node),
            "unary_expression" => field("operator")
                .filter(|own| own.kind() != "+")
                .map(|own| self.edit(own.byte_range(), "")),
            "expression_statement" if node.named_child_count() > 0 => {
                Some(self.edit(node.byte_range(), ";"))
            }
            "if_statement" | "conditional_expression" => {
                let condition = field("condition")?;
                Some(self.edit(
                    condition.byte_range(),
                    format!("(!({}))", self.text(condition)),
                ))
            }
            _ => None,
        }
    }

    pub fn mutants(&self) -> Vec<Edit<'_>> {
        self.live_nodes()
            .into_iter()
            .filter_map(|node| self.mutant_of(node))
            .collect()
    }

    /// A whole number may be a count or a flag, so only fractions are nudged.
    pub fn nudges(&self) -> Vec<Edit<'_>> {
        let numbers = self
            .live_nodes()
            .into_iter()
            .filter_map(|node| self.number(node));
        let fractions = numbers.filter(|(_, value, _)| value.fract() != 0.0);
        fractions
            .map(|(place, value, _)| self.edit(place, format!("{:?}", (value * NUDGE) as f32)))
            .collect()
    }
}

impl Edit<'_> {
    /// The whole file with it. The spaces keep it from joining its neighbours into another operator.
    pub fn applied(&self) -> Vec<u8> {
        let (before, after) = (
            &self.file.bytes[..self.place.start],
            &self.file.bytes[self.place.end..],
        );
        let space = if self.replacement.starts_with(|c: char| c.is_ascii_digit()) {
            ""
        } else {
            " "
        };
        [
            before,
            format!("{space}{}{space}", self.replacement).as_bytes(),
            after,
        ]
        .concat()
    }

    pub fn line(&self) -> usize {
        self.file.bytes[..self.place.start]
            .split(|&byte| byte == b'\n')
            .count()
    }

    /// Unique among all edits.
    pub fn name(&self) -> String {
        format!(
            "{} {:?} {}",
            self.file.path.display(),
            self.place,
            self.replacement
        )
    }

    /// ``in column 12, `+` becomes `-` ``.
    pub fn words(&self) -> String {
        let old = String::from_utf8_lossy(&self.file.bytes[self.place.clone()]);
        let mut old = Vec::from_iter(old.split_whitespace()).join(" ");
        if let Some((end, _)) = old.char_indices().nth(MOST_QUOTED_CHARS) {
            old.replace_range(end.., "…");
        }
        let before = self.file.bytes[..self.place.start]
            .rsplit(|&byte| byte == b'\n')
            .next();
        let column = 1 + before.map_or(0, <[u8]>::len);
        match self.replacement.as_str() {
            "" | ";" => format!("in column {column}, `{old}` is left out"),
            new if new.starts_with("(!") => format!("in column {column}, `{old}` is negated"),
            new => format!("in column {column}, `{old}` becomes `{new}`"),
        }
    }
}

#[test]
fn only_code_that_runs_is_changed_and_each_change_is_one_place() {
    let source = b"#define GAIN 0.25f /* 1 + 1 \xe4 */\nint table[4] = {9}; brakebench_parameter p = {5};\nint f(int a) {\n  const char *s = \"a < b\";\n  if (a) a -= 3u;\n  return a*-a;\n}";
    let file = SourceFile::parse("c.c".into(), source.into());
    let mutants = file.mutants();
    let mut told = Vec::from_iter(mutants.iter().map(|edit| {
        format!(
            "{} {}",
            edit.line(),
            edit.words().split_once(", ").unwrap().1
        )
    }));
    told.sort();
    let expected = [
        "1 `0.25` becomes `0.5`",
        "2 `9` becomes `18`",
        "5 `(a)` is negated",
        "5 `-=` becomes `+=`",
        "5 `3` becomes `6`",
        "5 `a -= 3u;` is left out",
        "6 `*` becomes `/`",
        "6 `-` is left out",
    ];
    assert_eq!(told, expected);
    assert!(
        mutants[0]
            .applied()
            .starts_with(b"#define GAIN 0.5f /* 1 + 1 \xe4")
    );
    assert!(
        file.nudges()[0]
            .applied()
            .starts_with(b"#define GAIN 0.2499975f ")
    );
}
