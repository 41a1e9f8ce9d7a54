//! Decides whether a cleaned text can serve as a claim.

use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use anyhow::{Context, Result};

use super::cue::searchable;
use super::cue_file::{ANY_LANGUAGE, Language, Meaning, Rule, read_rules};
use super::{BUILT_IN_CUES, Flaw, shape};

const MAX_DETAIL_CHARACTERS: usize = 60;

/// The compiled cues of all languages.
pub struct Screen {
    languages: BTreeMap<String, RuleSet>,
}

/// One language's rules. One pass finds their openings, so that only those that can match are tried.
struct RuleSet {
    rules: Vec<Rule>,
    verbs: Vec<String>,
    needs_verb: bool,
    finder: AhoCorasick,
    /// For each of the finder's patterns, the opening and the index of its rule.
    openings: Vec<(String, usize)>,
}

struct Hit {
    meaning: Meaning,
    span: Range<usize>,
}

impl Screen {
    /// The built-in cues, plus those of `additions`: a file's name, for errors, and its content.
    pub fn load(additions: Option<(&str, &str)>) -> Result<Screen> {
        let files: Vec<_> = [("the built-in cues.toml", BUILT_IN_CUES)].into_iter().chain(additions).collect();
        let languages = read_rules(&files)?.into_iter().map(|(language, rules)| Ok((language, RuleSet::new(rules)?)));
        Ok(Screen { languages: languages.collect::<Result<_>>()? })
    }

    /// The text's gravest flaw, and what gave it away. With no `language` (ISO 639-1), all languages' cues apply.
    pub fn flaw(&self, cleaned_text: &str, language: Option<&str>) -> Option<(Flaw, String)> {
        if let Some(detail) = shape::junk(cleaned_text) {
            return Some((Flaw::Junk, detail));
        }
        let tokens = searchable(cleaned_text);
        let applies = |code: &str| code == ANY_LANGUAGE || language.is_none_or(|language| language == code);
        let sets = self.languages.iter().filter(|(code, _)| applies(code)).map(|(_, rules)| rules);
        let hits = sets.clone().flat_map(|rules| rules.hits(&tokens));
        let (innocent, suspect): (Vec<Hit>, Vec<Hit>) = hits.partition(|hit| hit.meaning == Meaning::Innocent);
        let found = |meaning, flaw| {
            let is_excused = |hit: &Hit| innocent.iter().any(|excuse| overlap(&excuse.span, &hit.span));
            let hit = suspect.iter().find(|hit| hit.meaning == meaning && !is_excused(hit))?;
            Some((flaw, detail(&tokens[hit.span.clone()])))
        };
        let cued = |flaw| found(Meaning::Flaw(flaw), flaw);
        let lacks_verb = || !sets.clone().any(|rules| rules.has_verb(cleaned_text));
        let needs_verb = language.is_some() && sets.clone().any(|rules| rules.needs_verb);
        cued(Flaw::Junk)
            .or_else(|| cued(Flaw::GivesAwayVerdict))
            .or_else(|| Some((Flaw::GivesAwayVerdict, shape::headline(cleaned_text)?)))
            .or_else(|| cued(Flaw::NeedsMedia))
            .or_else(|| Some((Flaw::Fragment, shape::fragment(cleaned_text)?)))
            .or_else(|| cued(Flaw::Fragment))
            .or_else(|| found(Meaning::Caption, Flaw::NeedsMedia).filter(|_| lacks_verb()))
            .or_else(|| (needs_verb && lacks_verb()).then(|| (Flaw::Fragment, "no verb".to_owned())))
    }
}

impl RuleSet {
    fn new(Language { rules, verbs, needs_verb }: Language) -> Result<RuleSet> {
        let mut openings = Vec::new();
        for (index, rule) in rules.iter().enumerate() {
            openings.extend(rule.cue.openings.iter().map(|opening| (opening.clone(), index)));
        }
        let finder = AhoCorasick::new(openings.iter().map(|(opening, _)| format!(" {opening}")))
            .context("there are too many cues to index; remove some from the added file")?;
        Ok(RuleSet { rules, verbs, needs_verb, finder, openings })
    }

    /// A capitalised word after the first is taken for a name, whatever its ending.
    fn has_verb(&self, text: &str) -> bool {
        let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        words.enumerate().any(|(at, word)| {
            let (lowercase, is_name) = (word.to_lowercase(), at > 0 && word.starts_with(char::is_uppercase));
            let has_ending = |ending| !is_name && lowercase.strip_suffix(ending).is_some_and(|stem| !stem.is_empty());
            self.verbs.iter().any(|verb| verb.strip_prefix('-').map_or(*verb == lowercase, has_ending))
        })
    }

    fn hits(&self, tokens: &str) -> impl Iterator<Item = Hit> {
        self.finder.find_overlapping_iter(tokens).filter_map(move |found| {
            let (opening, index) = &self.openings[found.pattern().as_usize()];
            let rule = &self.rules[*index];
            let start = found.start() + ' '.len_utf8();
            let rest = rule.cue.match_from(opening, &tokens[start..])?;
            Some(Hit { meaning: rule.meaning, span: start..tokens.len() - rest.len() })
        })
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

fn detail(matched: &str) -> String {
    let words: String = matched.trim_matches(['^', '$', ' ']).chars().take(MAX_DETAIL_CHARACTERS).collect();
    format!("cue: {}", words.trim_end())
}

#[cfg(test)]
mod tests {
    use super::super::{clean_claim, detect_language};
    use super::*;

    static SCREEN: std::sync::LazyLock<Screen> = std::sync::LazyLock::new(|| Screen::load(None).unwrap());

    /// Each line is a language and a text.
    fn assert_all(expected: Option<Flaw>, lines: &str) {
        let cases = lines.lines().filter_map(|line| line.trim().split_once(' '));
        let found = cases.map(|(language, text)| (text, SCREEN.flaw(text, Some(language))));
        let wrong: Vec<_> = found.filter(|(_, found)| found.as_ref().map(|(flaw, _)| *flaw) != expected).collect();
        assert!(wrong.is_empty(), "{wrong:?}");
    }

    #[test]
    fn headlines_give_away_the_verdict() {
        assert_all(
            Some(Flaw::GivesAwayVerdict),
            "en No, Zorbia did not ban tea
             en Fake: Zorbia banned tea
             en Post falsely claims Zorbia banned tea
             en Doctored photo shows Mayor Quill on the moon
             en Zorbia has not banned tea; viral claim is false
             en Letter offering free tea to pensioners was not sent by Zorbia's treasury
             en Rumour that Mayor Quill resigned is baseless
             en There is no evidence that Zorbia's ferry sank
             en Reports that Zorbia banned tea are untrue
             en Zorbian mayor's resignation letter is fake
             en Viral WhatsApp forward about free tea is a hoax
             en Facebook page offering tea loans is not run by the bank
             en Quill's remarks on tea taken out of context
             es Quill no dijo que el té cura, la cita es falsa
             es No está comprobado que Quill vendiera el puente
             pt Quill não disse que o chá cura; frase é inventada
             fr Quill n'a pas démissionné, c'est une intox
             en Quill did not resign, contrary to online posts
             es El mensaje que ofrece té gratis no es del Gobierno de Zorbia
             pt Mensagem que oferece chá grátis na Zórbia é golpe
             fr Ce message qui promet du thé gratuit ne vient pas de la mairie
             it Il messaggio che promette tè gratis è una truffa
             de Die Nachricht über Gratis-Tee stammt nicht von der Stadt
             es Es falso que Zorbia prohibió el té
             es [T] La historia del té de Zorbia
             pt #Verificamos: É falso que a Zórbia proibiu o chá
             fr Non, la Zorbie n'a pas interdit le thé
             it No, Zorbia non ha vietato il tè
             de Nein, Zorbien hat Tee nicht verboten
             ar لا صحة لحظر الشاي في زوربيا
             hi ज़ोर्बिया में चाय पर रोक का दावा फ़र्ज़ी है
             id [SALAH] Zorbia melarang teh
             pl Nie, Zorbia nie zakazała herbaty
             el Όχι, η Ζορμπία δεν απαγόρευσε το τσάι
             tr Zorbiya'da çayın yasaklandığı iddiası doğru değil
             uk Фейк: Зорбія заборонила чай
             th ข่าวปลอม ซอร์เบียห้ามขายชา
             zh 【錯誤】佐比亞禁止月亮茶",
        );
    }

    #[test]
    fn captions_need_their_media() {
        assert_all(
            Some(Flaw::NeedsMedia),
            "en This video shows a flood in Zorbia
             en Mayor Quill dances in a viral clip
             en Mayor Quill meets a dragon (photo)
             en Huge explosion at a tea factory in Zorbia in May 2024
             it Il crollo di un ponte a Zorbia nel 2024
             fr Effondrement d'un pont en Zorbie en 2024
             es Imagen de una inundación en Zorbia
             pt Foto mostra enchente na Zórbia
             fr Cette vidéo montre une crue en Zorbie
             it La foto di un drago a Zorbia
             it A sinistra: Zorbia ieri. A destra: Zorbia oggi
             es Enfrentamientos entre vecinos en Zorbia
             es El río Zorb antes y después de la presa
             de Dieses Video zeigt eine Flut in Zorbien
             ar فيديو يُظهر فيضانًا في زوربيا
             hi यह वीडियो ज़ोर्बिया की बाढ़ का है
             ru На видео наводнение в Зорбии
             ta இந்த வீடியோ சோர்பியாவில் எடுக்கப்பட்டது
             ja この動画はゾルビアの洪水だ
             zh 网传视频显示佐比亚发生洪水",
        );
    }

    #[test]
    fn incomplete_claims_are_fragments() {
        assert_all(
            Some(Flaw::Fragment),
            "en Mayor Quill said that the
             en Says she cut tolls.
             en He doubled the tolls
             en We doubled the tolls
             es Correo que anuncia un premio de té
             en Why did Zorbia ban tea?
             es Las memorias de Quill
             es Derrumbe de un puente en Zorbia tras la tormenta de 2024
             es Quill llegando al tribunal de Zorbia
             pt Desabamento de uma ponte na Zórbia em 2024
             es Él prohibió el té
             fr Cette étude condamne le thé",
        );
    }

    #[test]
    fn spam_and_placeholders_are_junk() {
        assert_all(Some(Flaw::Junk), "en BREAKING\n id Daftar slot gacor Zorb88 hari ini");
    }

    #[test]
    fn innocent_uses_stay() {
        assert_all(
            None,
            "en Zorbian warming is a hoax
             en The collapse of a pier in Zorbia killed nine
             en Zorbia did not pay its debts
             es Murió el alcalde de Zorbia
             en Mayor Quill said that the election was fake
             es El derrumbe de un puente en Zorbia dejó nueve heridos
             en No one has seen Zorbia's budget
             en Zorbian police seized fake passports
             en Video games cause gout in Zorbia
             en Photo ID is required to vote in Zorbia
             en Did Zorbia ban tea?
             en Moon tea cures gout, study says
             en Moon tea is rich in vitamin A
             es No hay escuelas en Zorbia
             es El alcalde de Zorbia prohibió el té
             es Está prohibido el té en Zorbia
             es Este año Zorbia duplicó los peajes
             pt No Reino da Zórbia, o chá é proibido
             pt Não há escolas na Zórbia
             it Non ci sono scuole a Zorbia
             fr Les jeux vidéo sont interdits en Zorbie
             de Zorbien hat keine Schulen
             ar لا توجد مدارس في زوربيا
             hi ज़ोर्बिया ने वीडियो गेम पर रोक लगाई
             id Salah satu kota di Zorbia melarang teh
             th สุขภาพนี้ดีขึ้นเพราะชาพระจันทร์",
        );
    }

    #[test]
    fn without_a_language_all_cues_apply() {
        let text = "Es falso que Zorbia ganó";
        assert_eq!(SCREEN.flaw(text, None), Some((Flaw::GivesAwayVerdict, "cue: es falso que".to_owned())));
        assert_eq!(SCREEN.flaw(text, Some("fi")), None);
    }

    #[test]
    fn additions_bring_cues_words_exceptions_and_languages() {
        let additions = "[en]\nwords.media = 'hologram'\ninnocent = ['photo finish']\n[eu]\nverdict = ['^ ez ,']";
        let screen = Screen::load(Some(("mine.toml", additions))).unwrap();
        let flaw = |text, language| screen.flaw(text, Some(language)).map(|(flaw, _)| flaw);
        assert_eq!(flaw("This hologram is from Zorbia", "en"), Some(Flaw::NeedsMedia));
        assert_eq!(flaw("A photo finish won Zorbia gold", "en"), None);
        assert_eq!(flaw("Ez, Zorbiak ez du tea debekatu", "eu"), Some(Flaw::GivesAwayVerdict));
    }

    #[test]
    fn no_mix_of_awkward_pieces_panics() {
        let pieces = ["<", "<script>", "</", "&#", "[", "]", "\"", "“", "Says ", "İ", "\u{301}", "ـ", "茶", ": ", "a."];
        for a in pieces {
            for b in pieces {
                for c in pieces {
                    let raw = [a, b, c].concat();
                    let text = clean_claim(&raw, Some(b));
                    SCREEN.flaw(&text, detect_language(&text, Some(&raw)));
                }
            }
        }
    }
}
