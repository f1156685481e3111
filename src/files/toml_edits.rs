//! Changes to a TOML document that keep the rest of its text, and work on every way of writing a table.

use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Key, Table, TableLike, Value};

use crate::param::name;

/// An edited document as text, with the line ends that its `original` had.
pub fn print(document: &DocumentMut, original: &str) -> String {
    let text = document.to_string();
    if original.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}

/// The spelling that `table` has for a key, or the key itself if it is not there yet.
pub fn spelling(table: &dyn TableLike, key: &str) -> String {
    let exact = table.contains_key(key).then_some(key);
    exact.or_else(|| table.iter().map(|(found, _)| found).find(|found| name::same(found, key))).unwrap_or(key).into()
}

/// Sets a key, keeping its spelling, its place and the comments around it.
pub fn set(table: &mut dyn TableLike, key: &str, mut value: Value) {
    let key = spelling(table, key);
    match table.get_mut(&key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(&key, Item::Value(value))),
    }
}

/// A number with the fewest digits that read back the same.
pub fn number(number: f32) -> Value {
    format!("{}", number + 0.0).parse().unwrap_or_else(|_| f64::from(number).into())
}

/// The table under a key, which is made if it is not there.
pub fn child<'a>(table: &'a mut dyn TableLike, key: &str) -> &'a mut dyn TableLike {
    let key = spelling(table, key);
    if !table.contains_key(&key) {
        let mut new = Table::new();
        new.set_implicit(true);
        table.insert(&key, Item::Table(new));
    }
    table.get_mut(&key).and_then(Item::as_table_like_mut).expect("parsing found a table here")
}

/// The texts in a list. A lone one counts as a list of one.
pub fn texts(table: &dyn TableLike, key: &str) -> Vec<String> {
    match table.get(&spelling(table, key)).and_then(Item::as_value) {
        Some(Value::Array(list)) => list.iter().filter_map(Value::as_str).map(String::from).collect(),
        lone => lone.and_then(Value::as_str).map(String::from).into_iter().collect(),
    }
}

/// Sets a list of texts. One that is written over several lines keeps its lines and comments.
pub fn set_texts(table: &mut dyn TableLike, key: &str, texts: &[String]) {
    let old = table.get(&spelling(table, key)).and_then(Item::as_array);
    let mut list = old.filter(|old| old.to_string().trim().contains('\n')).cloned().unwrap_or_default();
    let is_tall = !list.is_empty();
    while list.len() > texts.len() {
        list.remove(list.len() - 1);
    }
    for (index, text) in texts.iter().enumerate() {
        match list.get(index) {
            Some(old) if old.as_str() == Some(text) => {}
            Some(_) => drop(list.replace(index, text)),
            None if is_tall => list.push_formatted(Value::from(text).decorated("\n  ", "")),
            None => list.push(text),
        }
    }
    set(table, key, list.into());
}

pub trait TableEdits {
    fn retain_keys(&mut self, is_kept: impl Fn(&str) -> bool);
    /// The key keeps its place and its comments.
    fn rename_key(&mut self, old: &str, new: &str);
    /// Visits each table in the list under a key, and drops those that are not kept.
    fn retain_tables(&mut self, key: &str, is_kept: &mut dyn FnMut(&mut dyn TableLike) -> bool);
    fn push_table(&mut self, key: &str, table: Table);
}

impl TableEdits for dyn TableLike + '_ {
    fn retain_keys(&mut self, is_kept: impl Fn(&str) -> bool) {
        let dropped: Vec<String> =
            self.iter().map(|(key, _)| key).filter(|key| !is_kept(key)).map(String::from).collect();
        dropped.iter().for_each(|key| drop(self.remove(key)));
    }

    fn rename_key(&mut self, old: &str, new: &str) {
        let keys: Vec<Key> = self.iter().filter_map(|(key, _)| self.key(key)).cloned().collect();
        let entries: Vec<(Key, Item)> =
            keys.into_iter().zip(self.iter_mut().map(|(_, item)| std::mem::take(item))).collect();
        self.clear();
        for (key, item) in entries {
            let key = if key.get() == old { Key::new(new).with_leaf_decor(key.leaf_decor().clone()) } else { key };
            self.entry_format(&key).or_insert(item);
        }
    }

    fn retain_tables(&mut self, key: &str, is_kept: &mut dyn FnMut(&mut dyn TableLike) -> bool) {
        let key = spelling(self, key);
        let is_gone = match self.get_mut(&key) {
            Some(Item::ArrayOfTables(tables)) => {
                let mut kept = tables.iter_mut().map(|table| is_kept(table)).collect::<Vec<_>>().into_iter();
                tables.retain(|_| kept.next() == Some(true));
                tables.is_empty()
            }
            Some(Item::Value(Value::Array(list))) => {
                let each = list.iter_mut().map(|value| value.as_inline_table_mut().is_none_or(|table| is_kept(table)));
                let mut kept = each.collect::<Vec<_>>().into_iter();
                list.retain(|_| kept.next() == Some(true));
                false
            }
            lone => lone.and_then(Item::as_table_like_mut).is_some_and(|table| !is_kept(table)),
        };
        if is_gone {
            self.remove(&key);
        }
    }

    fn push_table(&mut self, key: &str, table: Table) {
        let key = spelling(self, key);
        match self.entry(&key).or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
            Item::ArrayOfTables(tables) => tables.push(table),
            Item::Value(Value::Array(list)) => list.push(table.into_inline_table()),
            Item::Table(lone) if !lone.is_dotted() => {
                let tables = ArrayOfTables::from_iter([lone.clone(), table]);
                self.insert(&key, Item::ArrayOfTables(tables));
            }
            lone => {
                let first = lone.as_table_like().into_iter().flat_map(TableLike::iter);
                let first: toml_edit::InlineTable =
                    first.filter_map(|(key, item)| Some((key, item.as_value()?.clone()))).collect();
                *lone = Array::from_iter([first, table.into_inline_table()]).into();
            }
        }
    }
}
