//! Seeded text that means nothing: a language's own small words between invented ones.

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn fraction(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn chance(&mut self, share: f64) -> bool {
        self.fraction() < share
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.fraction() * end as f64) as usize
    }

    /// By Zipf's law: the chance of a rank falls as 1 / (rank + `flatness`).
    pub fn rank(&mut self, end: usize, flatness: f64) -> usize {
        ((flatness * (1.0 + end as f64 / flatness).powf(self.fraction()) - flatness) as usize).min(end - 1)
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.rank(items.len(), 1.5)]
    }
}

pub struct Tongue {
    small_words: Vec<&'static str>,
    syllables: Vec<&'static str>,
    invented: Vec<String>,
    space: &'static str,
}

pub const ENGLISH: [&str; 2] = [
    "the of in a to and is for that on has was are with by from will have at not",
    "zor quil glo am ford ter vel ing mar ow brin dle thu st ick ed lar ken wis pry",
];

impl Tongue {
    /// From its small words and its syllables, each parted by spaces.
    pub fn new([small_words, syllables]: [&'static str; 2], random: &mut Random) -> Self {
        let space = if syllables.starts_with(|c| matches!(c, '\u{E00}'..='\u{EFF}' | '\u{3400}'..)) { "" } else { " " };
        let [small_words, syllables] = [small_words, syllables].map(|list| list.split(' ').collect());
        let mut tongue = Self { small_words, syllables, invented: Vec::new(), space };
        tongue.invented = (0..20_000).map(|_| tongue.new_word(random)).collect();
        tongue
    }

    fn new_word(&self, random: &mut Random) -> String {
        (0..2 + random.below(5) / 3).map(|_| self.syllables[random.below(self.syllables.len())]).collect()
    }

    pub fn name(&self, random: &mut Random) -> String {
        capitalised(&self.invented[random.rank(self.invented.len(), 30.0)])
    }

    /// Without a full stop.
    pub fn sentence(&self, words: usize, random: &mut Random) -> String {
        let mut text = self.name(random);
        for _ in 1..words {
            text += self.space;
            match random.fraction() {
                ..0.36 => text += *random.pick(&self.small_words),
                ..0.48 => text += &self.name(random),
                ..0.51 => text += &random.rank(5000, 2.0).to_string(),
                _ => text += &self.invented[random.rank(self.invented.len(), 30.0)],
            }
            text += if random.chance(0.04) { "," } else { "" };
        }
        text.trim_end_matches(',').to_owned()
    }
}

/// Of Latin letters, and nearly always another.
pub fn invented_word(random: &mut Random) -> String {
    let letter = |letters: &[u8], random: &mut Random| char::from(letters[random.below(letters.len())]);
    (0..3).flat_map(|_| [letter(b"bcdfghklmnprstvz", random), letter(b"aeiou", random)]).chain(['x']).collect()
}

pub fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
