//! Finds which modules refer to which, from the `use` declarations and paths in their source.
//!
//! Method calls are not seen, since they name no module.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// The names from `src` down to a module or an item.
type Path = Vec<String>;

/// A limit on the re-exports that a name is followed through, since glob imports can form loops.
const MAX_HOPS: usize = 8;

#[derive(Default)]
struct Module {
    /// What `crate` means here.
    root: Path,
    /// Every path in the module, as it is written.
    references: BTreeSet<Path>,
    /// The path behind each name that a `use` brings in.
    imports: BTreeMap<String, Path>,
    globs: Vec<Path>,
    /// The types, constants and functions that the module defines.
    items: BTreeSet<String>,
}

#[derive(Default)]
pub struct ModuleGraph(BTreeMap<Path, Module>);

impl ModuleGraph {
    /// `file` is relative to `src`, with `/` between its names.
    pub fn add_file(&mut self, file: &str, source: &str) {
        let mut path: Path = file.trim_end_matches(".rs").split('/').map(Into::into).collect();
        path.pop_if(|name| matches!(name.as_str(), "mod" | "lib" | "main"));
        let root = if file.starts_with("bin/") { path[..2].to_vec() } else { Vec::new() };
        self.read_module(path, &root, &mut tokens(source));
    }

    /// Reads to the end of the file, or to the brace that closes an inline module.
    fn read_module(&mut self, path: Path, root: &Path, tokens: &mut VecDeque<&str>) {
        let mut module = Module { root: root.clone(), ..Module::default() };
        let (mut depth, mut previous) = (0, "");
        while let Some(token) = tokens.pop_front() {
            match token {
                "{" => depth += 1,
                "}" if depth == 0 => break,
                "}" => depth -= 1,
                "mod" if tokens.get(1) == Some(&"{") => {
                    let inner = [&path[..], &[tokens[0].into()]].concat();
                    tokens.drain(..2);
                    self.read_module(inner, root, tokens);
                }
                // A second public name for another module's item, which no code here depends on.
                "use" if (previous, tokens[0]) == ("pub", "crate") => {
                    let mut aliases = Module::default();
                    aliases.read_use(Vec::new(), tokens);
                    module.imports.extend(aliases.imports);
                }
                "use" if tokens[0] != "<" => module.read_use(Vec::new(), tokens),
                "const" | "enum" | "fn" | "static" | "struct" | "trait" | "type" if depth == 0 => {
                    module.items.insert(tokens[0].into());
                }
                _ if is_word(token) && previous != "::" => {
                    let mut reference = vec![token.to_owned()];
                    while tokens.front() == Some(&"::") && is_word(tokens[1]) {
                        reference.extend(tokens.drain(..2).skip(1).map(String::from));
                    }
                    // A lone name in lower case is a variable or a field, unless it is called.
                    let is_call = tokens.front() == Some(&"(") && !matches!(previous, "." | "fn");
                    if reference.len() > 1 || token.starts_with(char::is_uppercase) || is_call {
                        module.references.insert(reference);
                    }
                }
                _ => {}
            }
            previous = token;
        }
        self.0.insert(path, module);
    }

    /// The module that defines what a path names, through any re-exports. None for a foreign name.
    fn resolve(&self, from: &Path, reference: &[String], hops: usize) -> Option<Path> {
        let Some((name, rest)) = reference.split_first() else { return Some(from.clone()) };
        let module = self.0.get(from).filter(|_| hops < MAX_HOPS)?;
        let child = [&from[..], std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" => self.resolve(&module.root, rest, hops),
            "self" => self.resolve(from, rest, hops),
            "super" => self.resolve(&from.split_last()?.1.to_vec(), rest, hops),
            _ if self.0.contains_key(&child) => {
                // A name that the child re-exports from outside is still a use of the child.
                let inside = self.resolve(&child, rest, hops).filter(|to| to.starts_with(&child));
                inside.or(Some(child))
            }
            _ if module.items.contains(name) => Some(from.clone()),
            _ => match module.imports.get(name) {
                Some(import) => self.resolve(from, &[import, rest].concat(), hops + 1),
                None => module.globs.iter().find_map(|glob| {
                    self.resolve(&self.resolve(from, glob, hops + 1)?, reference, hops + 1)
                }),
            },
        }
    }

    /// For each module, the siblings that it or any module inside it refers to.
    fn sibling_references(&self) -> BTreeMap<Path, BTreeSet<Path>> {
        let mut edges = BTreeMap::<_, BTreeSet<_>>::new();
        for (from, module) in &self.0 {
            for to in module.references.iter().filter_map(|path| self.resolve(from, path, 0)) {
                // There is no such place if one of the two is inside the other.
                if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
                    edges.entry(from[..=fork].to_vec()).or_default().insert(to[..=fork].to_vec());
                }
            }
        }
        edges
    }

    /// The shortest circle through each module that is on one, as `a/b -> a/c -> a/b`.
    pub fn circles(&self) -> BTreeSet<String> {
        let edges = self.sibling_references();
        let shortest_circle = |start| {
            let (mut routes, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
            while let Some(route) = routes.pop_front() {
                for next in edges.get(*route.last()?).into_iter().flatten() {
                    if next == start {
                        return Some(route);
                    } else if seen.insert(next) {
                        routes.push_back([&route[..], &[next]].concat());
                    }
                }
            }
            None
        };
        let describe = |mut circle: Vec<&Path>| {
            // The same circle then reads the same, from whichever module it was found.
            let first = (0..circle.len()).min_by_key(|&index| circle[index]).unwrap();
            circle.rotate_left(first);
            circle.push(circle[0]);
            circle.iter().map(|path| path.join("/")).collect::<Vec<_>>().join(" -> ")
        };
        edges.keys().filter_map(shortest_circle).map(describe).collect()
    }
}

impl Module {
    /// Reads one branch of a `use` declaration, such as `a::{b, c::*}`.
    fn read_use(&mut self, mut path: Path, tokens: &mut VecDeque<&str>) {
        let mut alias = None;
        while !matches!(tokens[0], "," | ";" | "}") {
            match tokens.pop_front().unwrap() {
                "::" => {}
                "self" if !path.is_empty() => {}
                "as" => alias = tokens.pop_front().map(String::from),
                "*" => {
                    self.references.insert(path.clone());
                    return self.globs.push(path);
                }
                "{" => {
                    while tokens.pop_front_if(|token| *token == "}").is_none() {
                        self.read_use(path.clone(), tokens);
                        tokens.pop_front_if(|token| *token == ",");
                    }
                    return;
                }
                name => path.push(name.into()),
            }
        }
        self.references.insert(path.clone());
        self.imports.insert(alias.unwrap_or_else(|| path[path.len() - 1].clone()), path);
    }
}

fn is_word(token: &str) -> bool {
    token.starts_with(is_word_letter)
}

fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Words, `::` and single marks. Comments, strings and character literals are dropped.
fn tokens(mut source: &str) -> VecDeque<&str> {
    let mut tokens = VecDeque::new();
    while let Some(first) = source.chars().next() {
        let ignored = ignored_length(source);
        let length = ignored.unwrap_or_else(|| match first {
            ':' if source.starts_with("::") => 2,
            _ if is_word_letter(first) => {
                source.find(|letter| !is_word_letter(letter)).unwrap_or(source.len())
            }
            _ => first.len_utf8(),
        });
        if ignored.is_none() && !first.is_whitespace() {
            tokens.push_back(&source[..length]);
        }
        source = &source[length..];
    }
    tokens
}

/// The length of the comment, string or character literal that the text starts with.
fn ignored_length(text: &str) -> Option<usize> {
    let end_of = |mark: &str, start: usize| Some(start + text[start..].find(mark)? + mark.len());
    if let Some(raw) = text.strip_prefix("br").or(text.strip_prefix('r')) {
        let body = raw.trim_start_matches('#').strip_prefix('"')?;
        let hashes = &raw[..raw.len() - body.len() - 1];
        return end_of(&format!("\"{hashes}"), text.len() - body.len());
    }
    let mut letters = text.char_indices();
    match (letters.next()?.1, letters.clone().next()?.1) {
        ('/', '/') => end_of("\n", 2).or(Some(text.len())),
        ('/', '*') => end_of("*/", 2),
        ('\'', '\\') => end_of("'", 3),
        // Without its closing quote, it is a lifetime.
        ('\'', _) => letters.nth(1).filter(|&(_, letter)| letter == '\'').map(|(at, _)| at + 1),
        ('"', _) => loop {
            match letters.next()? {
                (_, '\\') => _ = letters.next(),
                (at, '"') => break Some(at + 1),
                _ => {}
            }
        },
        _ => None,
    }
}
