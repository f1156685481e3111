//! TouchOSC's controls, and the XML that it keeps them in. Every property that the app saves is written.

use std::collections::BTreeMap;

pub type Color = [f32; 4];
/// Left, top, width and height, within the parent.
pub type Frame = [u32; 4];

pub const TAB_HEIGHT: u32 = 44;
pub const WHITE: Color = [1.0; 4];
const CLEAR: Color = [0.0; 4];
const DARK: Color = [0.05, 0.05, 0.07, 1.0];

#[derive(Clone, Copy)]
pub enum Align {
    Left = 1,
    Centre = 2,
    Right = 3,
}

enum Property {
    Switch(bool),
    Whole(u32),
    Real(f32),
    Text(String),
    Color(Color),
    Frame(Frame),
}

pub struct Widget {
    kind: &'static str,
    properties: BTreeMap<&'static str, Property>,
    /// The key of what it shows, and how that starts.
    value: Option<(&'static str, String)>,
    address: Option<String>,
    children: Vec<Widget>,
}

fn tag(name: &str, inside: impl std::fmt::Display) -> String {
    format!("<{name}>{inside}</{name}>")
}

/// XML has no way to write control codes or the two non-characters.
fn text(text: &str) -> String {
    quick_xml::escape::escape(crate::files::printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}

fn tags<T: std::fmt::Display>(fields: impl IntoIterator<Item = (&'static str, T)>) -> String {
    fields.into_iter().map(|(name, value)| tag(name, value)).collect()
}

impl Widget {
    fn new(kind: &'static str, name: &str, frame: Frame, color: Color) -> Self {
        let is_played = matches!(kind, "FADER" | "BUTTON" | "PAGER");
        let properties = BTreeMap::from([
            ("name", Property::Text(name.into())),
            ("frame", Property::Frame(frame)),
            ("color", Property::Color(color)),
            ("cornerRadius", Property::Real(2.0)),
        ]);
        Self { kind, properties, value: None, address: None, children: Vec::new() }
            .switches([
                ("background", color != CLEAR),
                ("visible", true),
                ("locked", false),
                ("interactive", is_played),
            ])
            .switches([
                ("outline", matches!(kind, "FADER" | "BUTTON")),
                ("grabFocus", matches!(kind, "FADER" | "BUTTON")),
            ])
            .wholes([("shape", 1), ("outlineStyle", 0), ("pointerPriority", 0), ("orientation", 0)])
    }

    fn with(mut self, properties: impl IntoIterator<Item = (&'static str, Property)>) -> Self {
        self.properties.extend(properties);
        self
    }

    fn switches<const N: usize>(self, switches: [(&'static str, bool); N]) -> Self {
        self.with(switches.map(|(key, on)| (key, Property::Switch(on))))
    }

    fn wholes<const N: usize>(self, wholes: [(&'static str, u32); N]) -> Self {
        self.with(wholes.map(|(key, whole)| (key, Property::Whole(whole))))
    }

    fn showing(self, key: &'static str, start: impl ToString, address: Option<&str>) -> Self {
        Self { value: Some((key, start.to_string())), address: address.map(String::from), ..self }
    }

    /// It lies along its longer side, and moves from where it is, so a touch never makes it jump.
    pub fn fader(address: &str, frame: Frame, color: Color, position: f32) -> Self {
        Self::new("FADER", address, frame, color)
            .switches([("bar", true), ("cursor", true), ("grid", false)])
            .wholes([
                ("barDisplay", 0),
                ("cursorDisplay", 0),
                ("response", 1),
                ("responseFactor", 100),
                ("gridSteps", 13),
            ])
            .wholes([("orientation", (frame[2] > frame[3]).into())])
            .showing("x", position, Some(address))
    }

    /// With a state it toggles as it is pressed; without, it springs back.
    pub fn button(address: &str, frame: Frame, color: Color, state: Option<bool>) -> Self {
        Self::new("BUTTON", address, frame, color)
            .switches([("press", true), ("release", true), ("valuePosition", false)])
            .wholes([("buttonType", if state.is_some() { 2 } else { 0 })])
            .showing("x", u8::from(state == Some(true)), Some(address))
    }

    /// Touches pass through it. With an address, the instrument keeps its text up to date.
    pub fn label(start: &str, address: Option<&str>, frame: Frame, size: u32, align: Align, color: Color) -> Self {
        Self::new("LABEL", address.unwrap_or(start), frame, CLEAR)
            .switches([("textClip", true)])
            .wholes([
                ("font", 0),
                ("textLength", 0),
                ("textSize", size),
                ("textAlignH", align as u32),
                ("textAlignV", 2),
            ])
            .with([("textColor", Property::Color(color))])
            .showing("text", start, address)
    }

    pub fn group(name: &str, frame: Frame, children: Vec<Self>) -> Self {
        Self { children, ..Self::new("GROUP", name, frame, DARK) }
    }

    /// Turning a page sends `greeting`, which is enough for the instrument to start keeping the surface in step.
    pub fn pager([width, height]: [u32; 2], pages: Vec<(String, Vec<Self>)>, greeting: &str) -> Self {
        let page = |(name, children): (String, _)| {
            let tab = [("tabColorOn", [0.3, 0.3, 0.38, 1.0]), ("tabColorOff", [0.12, 0.12, 0.15, 1.0])];
            let words = [("textColorOn", WHITE), ("textColorOff", [0.7, 0.7, 0.75, 1.0])];
            Self::group(&name, [0, TAB_HEIGHT, width, height - TAB_HEIGHT], children)
                .with(tab.into_iter().chain(words).map(|(key, color)| (key, Property::Color(color))))
                .with([("tabLabel", Property::Text(name))])
        };
        Self {
            children: pages.into_iter().map(page).collect(),
            ..Self::new("PAGER", "pages", [0, 0, width, height], DARK)
        }
        .switches([("tabbar", true), ("tabLabels", true), ("tabbarDoubleTap", false)])
        .wholes([("tabbarSize", TAB_HEIGHT), ("textSizeOn", 14), ("textSizeOff", 14)])
        .showing("page", 0, Some(greeting))
    }

    pub fn document(&self) -> String {
        format!("<?xml version='1.0' encoding='UTF-8'?><lexml version='3'>{}</lexml>", self.xml(&mut 0))
    }

    /// Ids are counted, so that the same preset always gives the same file.
    fn xml(&self, count: &mut u64) -> String {
        *count += 1;
        let start = format!("<node ID='57a1e3e1-0000-4000-8000-{count:012x}' type='{}'>", self.kind);
        let value = |key: &str, start: &str| {
            let follows = if key == "text" { "1" } else { "0" };
            let fields = [("key", key), ("locked", "0"), ("lockedDefaultCurrent", follows), ("default", &text(start))];
            tag("value", tags(fields) + &tag("defaultPull", 0))
        };
        let values =
            self.value.iter().map(|(key, start)| value(key, start)).collect::<String>() + &value("touch", "false");
        let properties: String = self.properties.iter().map(|(key, property)| property.xml(key)).collect();
        let children: String = self.children.iter().map(|child| child.xml(count)).collect();
        let parts =
            [("properties", properties), ("values", values), ("messages", self.message()), ("children", children)];
        start + &tags(parts.into_iter().filter(|(_, inside)| !inside.is_empty())) + "</node>"
    }

    /// A label only receives, and a pager only sends. `feedback` stays off, or all that came in would be sent back.
    fn message(&self) -> String {
        let (Some(address), Some((key, _))) = (&self.address, &self.value) else { return String::new() };
        let partial = |kind, conversion, value: &str| {
            tag(
                "partial",
                tags([
                    ("type", kind),
                    ("conversion", conversion),
                    ("value", value),
                    ("scaleMin", "0"),
                    ("scaleMax", "1"),
                ]),
            )
        };
        let (sends, receives, arguments) = match *key {
            "text" => ("0", "1", partial("VALUE", "STRING", key)),
            "page" => ("1", "0", String::new()),
            _ => ("1", "1", partial("VALUE", "FLOAT", key)),
        };
        let flags =
            [("enabled", "1"), ("send", sends), ("receive", receives), ("feedback", "0"), ("connections", "11111")];
        let trigger = tag("trigger", tags([("var", *key), ("condition", "ANY")]));
        let path = partial("CONSTANT", "STRING", &text(address));
        tag("osc", tags(flags) + &tags([("triggers", trigger), ("path", path), ("arguments", arguments)]))
    }
}

impl Property {
    fn xml(&self, key: &str) -> String {
        let (kind, value) = match self {
            Self::Switch(on) => ('b', u8::from(*on).to_string()),
            Self::Whole(whole) => ('i', whole.to_string()),
            Self::Real(real) => ('f', real.to_string()),
            Self::Text(words) => ('s', text(words)),
            Self::Color(color) => ('c', tags(["r", "g", "b", "a"].into_iter().zip(color))),
            Self::Frame(frame) => ('r', tags(["x", "y", "w", "h"].into_iter().zip(frame))),
        };
        format!("<property type='{kind}'>{}</property>", tags([("key", key), ("value", &value)]))
    }
}
