//! Fictional fact-checks, with the languages, lengths, repeats and faults that real ones have.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use super::words::{ENGLISH, Random, Tongue, invented_word};

const PUBLISHERS: usize = 400;

/// The commonest first: small words and syllables, then ratings from false to true, then how a caption opens.
const LANGUAGES: [([&str; 2], [&str; 4], &str); 14] = [
    (ENGLISH, ["False", "Misleading", "Half True", "True"], "This video shows"),
    (
        ["de la el en que y a los un por con una del las para se es no", "zor bi a ca dó ren ta mi llo gu es na ci"],
        ["Falso", "Engañoso", "Sin pruebas", "Verdadero"],
        "Este vídeo muestra",
    ),
    (
        ["de a o que e do da em para um com não uma os no na é por", "zor bi a ção pre fei to lha ma ri du nho se"],
        ["Falso", "Enganoso", "Sem contexto", "Verdadeiro"],
        "Foto mostra",
    ),
    (
        ["في من على أن إلى عن مع هذا بعد التي", "زو رب يا ال مد ار سة حظ شا قل تن جم"],
        ["زائف", "مضلل", "ساخر", "صحيح"],
        "فيديو يظهر",
    ),
    (["के में है की ने से को का पर और", "ज़ो र्बि या चा रो ला गा स्कू मं त्री दे पु"], ["गलत", "भ्रामक", "फर्जी", "सच"], "यह वीडियो"),
    (
        ["de la le les des a en un et une du est à pour dans", "zor bie thé mai re eau quil lon vè gue oi ment"],
        ["Faux", "Trompeur", "Infondé", "Vrai"],
        "Cette vidéo montre",
    ),
    (
        ["di il la che e in a per un è del non con le della", "zor bia tto sin da co gli ve ne zio tà mi"],
        ["Notizia falsa", "Fuori contesto", "Senza prove", "Vero"],
        "La foto di",
    ),
    (
        ["yang di dan dari untuk ini dengan akan tidak", "zor bi ah me lar ang kan per se ko ny tu"],
        ["Salah", "Menyesatkan", "Hoaks", "Benar"],
        "Video ini",
    ),
    (
        ["ve bir bu için ile olduğu da de", "zor bi ya çay ın lar sat ış dı kö ğu ler"],
        ["Yanlış", "Yanıltıcı", "Karma", "Doğru"],
        "Videonun",
    ),
    (
        ["der die und in das von mit ist den für nicht", "zor bi en sch mond ver bot ung kä ei lich ge"],
        ["Falsch", "Irreführend", "Unbelegt", "Richtig"],
        "Dieses Video zeigt",
    ),
    (["এবং এই থেকে করে একটি না জন্য", "জর বি য়া চা নি ষি দ্ধ কা লে মু"], ["মিথ্যা", "বিভ্রান্তিকর", "ভুয়া", "সত্য"], "এই ভিডিও"),
    (
        ["w i na z się że do nie jest przez", "zor bia szko ła cz prze ka rzy ów dzi ną wy"],
        ["Fałsz", "Manipulacja", "Nieweryfikowalne", "Prawda"],
        "Zdjęcie przedstawia",
    ),
    (
        ["в и на не что с по для из это", "зор би я лун ный ча пре ти ло ско ва ем"],
        ["Фейк", "Манипуляция", "Полуправда", "Правда"],
        "На видео",
    ),
    (
        ["的 在 是 了 和 有", "佐 比 亞 月 亮 茶 禁 售 橋 港 市 稅"],
        ["錯誤", "部分錯誤", "證據不足", "正確"],
        "網傳影片",
    ),
];

#[derive(Clone, Copy)]
pub enum Form {
    /// Data Commons' DataFeed, indented as it is published.
    Feed,
    /// The Fact Check Tools API's, which has fewer objects for Python to make.
    Api,
}

#[derive(Clone)]
struct Claim {
    language: usize,
    text: String,
    rating: String,
}

struct Review {
    claim: Claim,
    site: String,
    url: String,
    date: String,
    claimant: String,
    appearances: Vec<String>,
}

/// One publisher in ten is not on it.
pub fn publisher_list() -> String {
    (0..PUBLISHERS).filter(|number| number % 10 != 7).map(|number| format!("desk{number}.example\n")).collect()
}

/// Spread over forty quarters, the later ones fuller.
pub fn write(path: &Path, reviews: usize, form: Form) {
    let mut random = Random(1);
    let tongues = LANGUAGES.map(|(parts, ..)| Tongue::new(parts, &mut random));
    let homes = Vec::from_iter((0..PUBLISHERS).map(|_| random.rank(LANGUAGES.len(), 1.0)));
    let (mut file, mut recent) = (BufWriter::new(File::create(path).unwrap()), Vec::<Claim>::new());
    let (opening, item): (_, fn(&Review) -> String) = match form {
        Form::Feed => {
            ("\"@context\": \"http://schema.org\",\n  \"@type\": \"DataFeed\",\n  \"dataFeedElement\"", feed_item)
        }
        Form::Api => ("\"claims\"", api_item),
    };
    write!(file, "{{\n  {opening}: [").unwrap();
    for number in 0..reviews {
        let publisher = random.rank(PUBLISHERS, 15.0);
        let claim = if number > 0 && random.chance(0.08) {
            recent[random.below(recent.len())].clone()
        } else {
            claim(homes[publisher], &tongues, &mut random)
        };
        recent.truncate(if number % 5000 == 0 { 0 } else { recent.len() });
        recent.push(claim.clone());
        let month = (120.0 * random.fraction().sqrt()) as usize;
        let (site, slug) = (format!("desk{publisher}.example"), [(); 6].map(|()| invented_word(&mut random)).join("-"));
        let post = |_| format!("https://posts.example/{}/status/{}", invented_word(&mut random), random.below(1 << 50));
        let appearances = (0..number % 7 / 2).map(post).collect();
        let review = Review {
            url: format!("https://www.{site}/fact-checks/{slug}-{number}/"),
            date: format!("{}-{:02}-{:02}", 2015 + month / 12, 1 + month % 12, 1 + random.below(28)),
            claimant: [(); 2].map(|()| tongues[claim.language].name(&mut random)).join(" "),
            appearances,
            claim,
            site,
        };
        write!(file, "{}\n{}", if number > 0 { "," } else { "" }, item(&review)).unwrap();
    }
    file.write_all(b"\n  ]\n}\n").and_then(|()| file.flush()).unwrap();
}

fn claim(language: usize, tongues: &[Tongue], random: &mut Random) -> Claim {
    let (tongue, (_, ratings, caption)) = (&tongues[language], LANGUAGES[language]);
    let text = tongue.sentence(6 + random.below(10) + random.rank(45, 1.0) / 2, random);
    let text = match random.fraction() {
        ..0.18 => format!("{caption} {text}"),
        ..0.28 => format!("“{text}.”"),
        ..0.30 => format!("&quot;{text}&quot; "),
        ..0.31 => format!("{text}..."),
        ..0.65 => text + ".",
        _ => text,
    };
    let rating = match random.fraction() {
        ..0.58 => ratings[0].to_owned(),
        ..0.74 => ratings[1].to_owned(),
        ..0.80 => ratings[2].to_owned(),
        ..0.88 => ratings[3].to_owned(),
        ..0.95 => format!("{}. {}.", ratings[0], tongue.sentence(20, random)),
        _ => tongue.sentence(12, random),
    };
    Claim { language, text, rating }
}

fn feed_item(Review { claim: Claim { text, rating, .. }, site, url, date, claimant, appearances }: &Review) -> String {
    let work = |url: &String| {
        format!(
            r#"
              {{
                "@type": "CreativeWork",
                "url": "{url}"
              }}"#
        )
    };
    let works = Vec::from_iter(appearances.iter().map(work)).join(",");
    let works = if works.is_empty() { works } else { format!("\n{:12}\"appearance\": [{works}\n{:12}],", "", "") };
    format!(
        r#"    {{
      "@type": "DataFeedItem",
      "dateCreated": "{date}T09:15:10.123456+00:00",
      "item": [
        {{
          "@context": "http://schema.org",
          "@type": "ClaimReview",
          "author": {{
            "@type": "Organization",
            "name": "The desk at {site}",
            "url": "https://www.{site}/"
          }},
          "claimReviewed": "{text}",
          "datePublished": "{date}",
          "itemReviewed": {{
            "@type": "Claim",{works}
            "author": {{
              "@type": "Person",
              "name": "{claimant}"
            }},
            "datePublished": "{date}"
          }},
          "reviewRating": {{
            "@type": "Rating",
            "alternateName": "{rating}"
          }},
          "sdPublisher": {{
            "@type": "Organization",
            "name": "A fictional markup tool",
            "url": "https://markup.example/"
          }},
          "url": "{url}"
        }}
      ],
      "url": "{url}"
    }}"#
    )
}

fn api_item(Review { claim: Claim { text, rating, language }, site, url, date, claimant, .. }: &Review) -> String {
    let code = ["en", "es", "pt", "ar", "hi", "fr", "it", "id", "tr", "de", "bn", "pl", "ru", "zh"][*language];
    format!(
        r#"    {{
      "text": "{text}",
      "claimant": "{claimant}",
      "claimDate": "{date}T00:00:00Z",
      "claimReview": [
        {{
          "publisher": {{
            "name": "The desk at {site}",
            "site": "{site}"
          }},
          "url": "{url}",
          "title": "Checked: {text}",
          "reviewDate": "{date}T09:15:10Z",
          "textualRating": "{rating}",
          "languageCode": "{code}"
        }}
      ]
    }}"#
    )
}
