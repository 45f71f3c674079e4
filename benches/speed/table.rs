//! The choice of cases, and the table of their times.

const NAME_WIDTH: usize = 52;

pub struct Table {
    words: Vec<String>,
    rows: usize,
}

impl Table {
    pub fn new(words: Vec<String>) -> Self {
        Self { words, rows: 0 }
    }

    pub fn wants(&self, case: &str) -> bool {
        self.words.iter().all(|word| case.contains(word))
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    pub fn heading(&self, title: &str) {
        println!("\n{title}\n\n{:NAME_WIDTH$}{:>10}{:>10}", "case", "median ms", "mean ms");
    }

    pub fn row(&mut self, case: &str, median_ms: f64, mean_ms: f64) {
        self.rows += 1;
        println!("{case:NAME_WIDTH$}{median_ms:10.2}{mean_ms:10.2}");
    }

    pub fn times(&mut self, case: &str, mut times_ms: Vec<f64>) {
        times_ms.sort_by(f64::total_cmp);
        self.row(case, times_ms[times_ms.len() / 2], times_ms.iter().sum::<f64>() / times_ms.len() as f64);
    }

    /// A part of the last row's mean.
    pub fn part(&self, name: &str, mean_ms: f64) {
        println!("{:NAME_WIDTH$}{mean_ms:20.2}", format!("    {name}"));
    }

    pub fn not_run(&mut self, case: &str, reason: &str) {
        self.rows += 1;
        println!("{case:NAME_WIDTH$} not run, as {reason}");
    }
}
