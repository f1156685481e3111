//! A list that is narrowed by typing: operators, parameters, inputs, files, commands.

use super::cursor::Cursor;

pub struct Item<T> {
    pub label: String,
    /// Shown beside the label, and searched too.
    pub note: String,
    pub help: &'static str,
    pub choice: T,
}

pub struct Picker<T> {
    pub title: String,
    pub query: tui_input::Input,
    pub cursor: Cursor,
    items: Vec<Item<T>>,
    /// Each item's label and note, as they are searched.
    folded: Vec<[String; 2]>,
    /// Indices into `items`, the best match first.
    shown: Vec<usize>,
}

impl<T> Picker<T> {
    pub fn new(title: impl Into<String>, items: Vec<Item<T>>) -> Self {
        Self {
            title: title.into(),
            query: tui_input::Input::default(),
            cursor: Cursor::default(),
            folded: items.iter().map(|item| [fold(&item.label), fold(&item.note)]).collect(),
            shown: (0..items.len()).collect(),
            items,
        }
    }

    pub fn count(&self) -> usize {
        self.shown.len()
    }

    pub fn total(&self) -> usize {
        self.items.len()
    }

    pub fn item(&self, line: usize) -> Option<&Item<T>> {
        self.shown.get(line).map(|&index| &self.items[index])
    }

    pub fn selected(&self) -> Option<&Item<T>> {
        self.item(self.cursor.at)
    }

    /// Call it when the query has changed.
    pub fn narrow(&mut self) {
        let query = fold(self.query.value());
        let words: Vec<&str> = query.split_whitespace().collect();
        let rank = |(index, [label, note]): (usize, &[String; 2])| {
            let misfit: usize = words.iter().map(|word| misfit(word, label, note)).sum::<Option<usize>>()?;
            Some((*label != query, misfit, index))
        };
        let mut ranked: Vec<_> = self.folded.iter().enumerate().filter_map(rank).collect();
        ranked.sort_unstable();
        self.shown = ranked.into_iter().map(|(.., index)| index).collect();
        self.cursor = Cursor::default();
    }
}

/// In lower case, with spaces between the words of a name or an address.
fn fold(text: &str) -> String {
    text.to_lowercase().replace(['_', '/'], " ")
}

/// How poorly a typed word matches; `None` if it does not at all.
fn misfit(word: &str, label: &str, note: &str) -> Option<usize> {
    let is_scattered = || {
        let mut letters = label.chars();
        word.chars().all(|wanted| letters.any(|letter| letter == wanted))
    };
    let in_label = is_scattered().then(|| match label.split(' ') {
        parts if parts.clone().any(|part| part == word) => 0,
        mut parts if parts.clone().any(|part| part.starts_with(word)) => {
            1 + usize::from(!parts.next().is_some_and(|first| first.starts_with(word)))
        }
        _ if label.contains(word) => 3,
        _ => 5,
    });
    let in_note = || note.split(' ').any(|part| part.starts_with(word)).then_some(4);
    in_label.filter(|&misfit| misfit < 4).or_else(in_note).or(in_label)
}
