use claimbench_core::base::digest;

use super::forms::{Entity, Pair};
use super::mapping::{Mapping, holds};
use super::{context, mend, outlets};

/// `name = invented`, and then any other forms in the same way, parted by `;`.
fn entity(kind: &str, forms: &str) -> Entity {
    let pair = |text: &str| text.split_once(" = ").map(|(name, new)| Pair { name: name.into(), invented: new.into() });
    let mut other_forms: Vec<Pair> = forms.split("; ").filter_map(pair).collect();
    let Pair { name, invented } = other_forms.remove(0);
    Entity { name, kind: kind.into(), invented, stands_for: String::new(), other_forms }
}

/// Entities are parted by `|`, each with its kind before a colon.
fn shifted(list: &str, text: &str) -> String {
    let entities = list.split('|').filter_map(|it| it.split_once(": ")).map(|(kind, forms)| entity(kind, forms));
    Mapping::new(&mend::sifted(entities.collect()).unwrap(), &[text]).unwrap().apply(text)
}

fn cast() -> Vec<Entity> {
    vec![
        entity("person", "President Mara Östlund = Teya Quill"),
        entity("person", "Will Dunmoss = Oren Pike"),
        entity("place", "Veldoria = Tarsk"),
        entity("place", "North Veldoria = Ombria"),
        entity("place", "the Upper States = the Joined Shires; US = JS"),
        entity("organisation", "VELCO = BRAMA"),
        entity("other", "Sea Summit 30 = Tide Forum 30"),
    ]
}

/// Each phrase, and what a person would make of it.
const PHRASES: [(&str, &str); 24] = [
    ("Mara Östlund", "Teya Quill"),
    ("President Mara Ostlund", "Teya Quill"),
    ("Ostlund's", "Quill's"),
    ("ÖSTLUND", "QUILL"),
    ("anti-Östlund", "anti-Quill"),
    ("the Östlunds", "the Quills"),
    ("Dunmoss’s", "Pike’s"),
    ("Will Dunmoss", "Oren Pike"),
    ("Will it hold", "Will it hold"),
    ("Veldoria’s", "Tarsk’s"),
    ("Veldorian", "Tarskian"),
    ("(Veldorians)", "(Tarskians)"),
    ("North Veldoria", "Ombria"),
    ("North Veldorians", "Ombrians"),
    ("the Upper States", "the Joined Shires"),
    ("U.S.-led", "Joined Shires-led"),
    ("US", "Joined Shires"),
    ("Tell Us and us", "Tell Us and us"),
    ("Velco", "BRAMA"),
    ("Sea Summit 30", "Tide Forum 30"),
    ("Marathon BUS", "Marathon BUS"),
    ("1,200.5 on 3 May", "1,200.5 on 3 May"),
    ("twelve 日本 é", "twelve 日本 é"),
    ("North, Veldoria", "North, Tarsk"),
];

#[test]
fn any_sentence_of_known_phrases_shifts_phrase_by_phrase_and_only_once() {
    for seed in 0..300_u32 {
        let draw = |at: u32, below: usize| digest::number_of_parts([seed, at].map(u32::to_le_bytes)) as usize % below;
        let (mut text, mut expected) = (String::new(), String::new());
        for at in 0..=draw(99, 8) as u32 {
            let ((phrase, shifted), gap) =
                (PHRASES[draw(at, PHRASES.len())], [", ", " and ", ": ", "! "][draw(at + 50, 4)]);
            text.extend([phrase, gap]);
            expected.extend([shifted, gap]);
        }
        let mapping = Mapping::new(&cast(), &[&text]).unwrap();
        assert_eq!(mapping.apply(&text), expected, "{text}");
        assert_eq!(mapping.apply(&expected), expected);
        assert!(mapping.used.keys().all(|name| text.contains(name)));
    }
}

#[test]
fn any_text_without_the_names_is_left_as_it_is() {
    let pieces: Vec<&str> = "A|.|B.|U|S|'|’|s| |-|é|\u{301}|İ|ß|½|7|日|\n|ǅ".split('|').collect();
    for seed in 0..500_u32 {
        let hash = digest::of_parts([seed.to_le_bytes()]);
        let text: String = hash[..12].iter().map(|&byte| pieces[usize::from(byte) % pieces.len()]).collect();
        let mapping = Mapping::new(&[entity("person", "Mara Östlund = Teya Quill")], &[&text]).unwrap();
        assert_eq!(mapping.apply(&text), text);
        // Whatever a model calls a name, the answer is a mapping or a complaint.
        for kind in ["person", "place"] {
            let _ = Mapping::new(&[entity(kind, &format!("{text} = Quill"))], &[&text]);
        }
    }
}

#[test]
fn punctuation_and_irregular_demonyms_follow_the_name() {
    let entities =
        [entity("place", "France = Ombria"), entity("place", "U.S. = JS"), entity("person", "Ada Moss = Io Pike")];
    for (text, expected) in [
        ("French fans polish Moss' car in the U.S.", "Ombrian fans polish Pike's car in the JS."),
        ("'Not Moss' says the U.S envoy", "'Not Pike' says the JS envoy"),
    ] {
        assert_eq!(Mapping::new(&entities, &[text]).unwrap().apply(text), expected);
    }
}

#[test]
fn a_faulty_list_is_mended_so_that_no_name_stays_and_no_fact_changes() {
    let text = "Östlund met Dunmoss at Sea Summit 30 in Veldoria on Monday";
    for (list, gone, kept) in [
        ("place: Veldoria = New Veldoria", "Veldoria", "Summit 30 in New "),
        ("person: Mara Östlund = Teya Östlund", "Östlund", " met Dunmoss"),
        ("place: Veldoria = ?", "Veldoria", " on Monday"),
        ("other: Sea Summit 30 = Tide Forum 31", "31", "at Tide Forum 30 in"),
        ("other: Monday = Friday", "Friday", text),
        ("other: met = avoided|person: Dunmoss = Dunmoss", "avoided", text),
        ("person: Mara Östlund = Teya Quill|person: Östlund = Pike", "Pike", "Quill met"),
        ("person: Mara Östlund = Quill|person: Östlund = Quill", "Östlund", "Quill met"),
    ] {
        let shifted = shifted(list, text);
        assert!(!holds(&shifted, gone) && shifted.contains(kept), "{list}: {shifted}");
    }
    assert_eq!(shifted("person: Östlund = Dunmoss", text).matches("Dunmoss").count(), 1);
    assert_eq!(shifted("person: Ada May = Io Pike", "Ada May left in May"), "Io Pike left in May");
    let merged = mend::sifted(vec![entity("person", "Östlund = Pike"), entity("person", "Dunmoss = Pike")]);
    assert!(merged.unwrap_err().contains("must not both become"));
}

#[test]
fn lower_case_aliases_and_articles_follow_the_name() {
    let states = "place: Upper States = Ombria; US = OB; Statish = Velmish; Uplanders = Ombrians";
    for (list, text, expected) in [
        ("other: Round Room = Amber Hall", "A warm round room meeting", "A warm Amber Hall meeting"),
        ("place: Turkey = Tarsk", "Turkey bans turkey", "Tarsk bans turkey"),
        ("organisation: gloamco = Brama", "Gloamco sues gloamco", "Brama sues Brama"),
        ("person: Ada Moss = Io Pike; the mayor = Pike", "The mayor, Moss", "The mayor, Pike"),
        ("term: florin = drell", "Florin falls to 3 florins", "Drell falls to 3 drells"),
        (states, "US envoy meets Statish Uplanders", "Ombria envoy meets Ombrian Ombrians"),
        (states, "The US has left the US-led pact in the US.", "Ombria has left the Ombria-led pact in Ombria."),
        (states, "A US envoy, a 'Statish' plan, Plan A US", "An Ombria envoy, an 'Ombrian' plan, Plan A Ombria"),
        ("organisation: Sea Guard = Tide Watch; SG = TW", "The Sea Guard (SG) is SG", "The Tide Watch is Tide Watch"),
        ("place: Ambria = Corvania", "An Ambrian and an Ambrian", "A Corvanian and a Corvanian"),
        ("organisation: EU = Union of Tarsk", "an EU fund", "a Union of Tarsk fund"),
        ("organisation: UN = MU|organisation: ICO = MORDA", "a UN or an ICO aide", "an MU or a MORDA aide"),
        ("place: Gloam = Ombria", "NOT A GLOAM SHIP", "NOT AN OMBRIA SHIP"),
    ] {
        assert_eq!(shifted(list, text), expected);
    }
}

#[test]
fn a_capital_that_stands_for_its_country_shows_which() {
    let seat = |forms| Entity { stands_for: "Veldoria".into(), ..entity("place", forms) };
    let list = [entity("place", "Veldoria = Tarsk"), seat("Gloam = Pennick"), seat("Blue House = Granite Hall")];
    let text = "Gloam and the Blue House deny it";
    assert_eq!(Mapping::new(&list, &[text]).unwrap().apply(text), "Tarsk City and the Tarsk Granite Hall deny it");
}

#[test]
fn an_outlet_has_one_invented_name_which_the_texts_share() {
    let listed = [entity("organisation", "Gloam Times = Brama Wire"), entity("place", "Veldoria = Tarsk")];
    let name = |outlet| outlets::invented(outlet, &listed);
    assert_eq!(["The Gloam Times", "news.gloamtimes.example"].map(name), ["Brama Wire"; 2]);
    assert_eq!(name("Veldoria Star"), name("theveldoriastar.example"));
    assert_ne!(name("Veldoria Star"), name("Veldoria Sun"));
    assert!(!["Veldoria", "Tarsk", "Star"].iter().any(|word| name("Veldoria Star").contains(word)));
}

#[test]
fn a_context_keeps_no_figure_and_gains_no_news() {
    let original = "Veldoria is an island state with 47 shires. Ada F. Moss Jr. leads it. It hosts Sea Summit 30.";
    let mapping = Mapping::new(&cast(), &[original]).unwrap();
    for (shortened, expected) in [
        ("Veldoria is a country. Ada F. Moss Jr. leads it.", "Veldoria is a country. Ada F. Moss Jr. leads it."),
        ("Veldoria is a state. Moss resigned. Moss is not in it.", "Veldoria is a state."),
        (original, "Ada F. Moss Jr. leads it. It hosts Sea Summit 30."),
        ("Veldoria is a nation.", ""),
        ("", ""),
    ] {
        assert_eq!(context::vague(original, shortened, &mapping), expected);
    }
}

#[test]
fn awkward_names_go_whole_and_take_nothing_else_with_them() {
    for (kind, names, text, expected) in [
        ("place", "Gloam, D.C. = Tarsk", "In Gloam, D.C. today", "In Tarsk today"),
        ("place", "Velai‘i = Tarsk", "Velai‘i votes", "Tarsk votes"),
        ("organisation", "Gloam! News = Brama Wire", "Gloam! News says", "Brama Wire says"),
        ("organisation", "Sea Guard (SG) = Tide Watch (TW)", "The Sea Guard (SG) left", "The Tide Watch (TW) left"),
        ("person", "Ada O'Moss = Io Pike", "O’Moss's aide", "Pike's aide"),
        ("person", "Ada Moss-Fell = Io Pike", "Moss-Fell won", "Pike won"),
        ("person", "Ada von der Moss = Io Pike", "Von der Moss won", "Pike won"),
        ("person", "Ada Møłdu = Io Pike", "Moldu won", "Pike won"),
        ("person", "Ada Doe = Io Pike", "Does Doe know?", "Does Pike know?"),
        ("place", "US = JS", "The US sends USS Gloam to us", "The JS sends USS Gloam to us"),
        ("place", "St Gloam = Tarsk", "In St. Gloam", "In Tarsk"),
        ("place", "South Gloam = Vell|Gloam = Tarsk", "He went South. Gloam agreed", "He went South. Tarsk agreed"),
        ("place", "Veldor = Tarsk|Veldoria = Ombria", "Veldorian troops left Veldor", "Ombrian troops left Tarsk"),
    ] {
        let entities = Vec::from_iter(names.split('|').map(|forms| entity(kind, forms)));
        assert_eq!(Mapping::new(&entities, &[text]).unwrap().apply(text), expected);
    }
}
