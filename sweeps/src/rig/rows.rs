//! `samples.csv`: one row per search. It holds only numbers; an empty cell means unavailable.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use csv::StringRecord;
use serde::Serialize;
use serde::de::DeserializeOwned;
use store::{AppendLog, Error};

use super::FORMAT;

pub(super) const FILE: &str = "samples.csv";

/// A kind of sample.
pub(crate) trait Row: Serialize + DeserializeOwned {
    /// The version of this row.
    fn format(&self) -> u32;
    /// The times by which its nodes may be divided.
    fn times_ms(&self) -> [Option<f64>; 2];
}

/// Reads the samples in `folder`, without a last row that a kill tore.
pub(super) fn load<R: Row>(folder: &Path, is_finished: bool) -> Result<Vec<R>, Error> {
    let path = folder.join(FILE);
    let bytes = fs::read(&path).map_err(Error::io("read", &path))?;
    // A finished run has no torn row, though an editor may have dropped its last newline.
    Ok(parse(if is_finished { &bytes } else { whole_lines(&bytes) }, &path)?.1)
}

/// A folder's samples, while more are being added.
pub(crate) struct Rows<R> {
    pub all: Vec<R>,
    /// The file's own, which an earlier release or a spreadsheet may have chosen.
    columns: StringRecord,
    path: PathBuf,
    log: AppendLog,
}

impl<R: Row> Rows<R> {
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(FILE);
        let bytes = match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(Error::io("read", &path))?,
        };
        let lines = whole_lines(&bytes);
        let (columns, all) = parse(lines, &path)?;
        let log = AppendLog::open(&path, lines.len() as u64)?;
        Ok(Self { all, columns, path, log })
    }

    /// Appends `sample` in the file's columns, and keeps of it just what the file does.
    pub fn add(&mut self, sample: &R) -> Result<(), Error> {
        let mut whole = csv::Writer::from_writer(Vec::new());
        whole.serialize(sample).expect("numbers serialise to memory");
        let whole = whole.into_inner().expect("memory needs no flush");
        let mut lines = std::str::from_utf8(&whole).expect("names and numbers are ASCII").lines();
        let (header, values) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
        let cell = |column| header.split(',').zip(values.split(',')).find(|cell| cell.0 == column);

        let is_first = self.columns.is_empty();
        let columns = if is_first { header.split(',').collect() } else { self.columns.clone() };
        let cells: Vec<&str> = columns.iter().map(|it| cell(it).unwrap_or_default().1).collect();
        let kept = parse_row(&StringRecord::from(&cells[..]), &columns)
            .map_err(|cause| Error::damaged(&self.path, cause))?;
        let header = if is_first { format!("{header}\n") } else { String::new() };
        self.log.append(header + &cells.join(",") + "\n")?;
        self.all.push(kept);
        self.columns = columns;
        Ok(())
    }
}

fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| matches!(byte, b'\n' | b'\r')).map_or(0, |end| end + 1)]
}

fn parse<R: Row>(bytes: &[u8], path: &Path) -> Result<(StringRecord, Vec<R>), Error> {
    let damaged = |cause: csv::Error| Error::damaged(path, cause);
    let mut rows = csv::ReaderBuilder::new().trim(csv::Trim::All).flexible(true).from_reader(bytes);
    let columns: StringRecord =
        rows.headers().map_err(damaged)?.iter().map(str::to_lowercase).collect();
    if !columns.is_empty() && !columns.iter().any(|column| column == "format") {
        let cause = "its first line is not the column names, separated by commas";
        return Err(Error::damaged(path, cause));
    }
    let mut samples = Vec::new();
    for row in rows.records() {
        let row = row.map_err(damaged)?;
        if row.iter().all(str::is_empty) {
            continue;
        }
        let refuse = |cause| Error::damaged(path, format!("row {}: {cause}", samples.len() + 1));
        let sample: R = parse_row(&row, &columns).map_err(refuse)?;
        if sample.format() > FORMAT {
            return Err(Error::TooNew {
                path: path.into(),
                found: sample.format(),
                newest: FORMAT,
            });
        }
        if !sample.times_ms().into_iter().flatten().all(|ms| ms > 0.0 && ms.is_finite()) {
            return Err(refuse("elapsed_ms or nodes_ms is not a time".to_owned()));
        }
        samples.push(sample);
    }
    Ok((columns, samples))
}

fn parse_row<R: Row>(row: &StringRecord, columns: &StringRecord) -> Result<R, String> {
    if row.len() != columns.len() {
        return Err(format!("it has {} cells for {} columns", row.len(), columns.len()));
    }
    row.deserialize(Some(columns)).map_err(|error| match error.kind() {
        csv::ErrorKind::Deserialize { err, .. } => match err.field().map(|index| index as usize) {
            Some(index) => format!("{} cannot be {:?}", &columns[index], &row[index]),
            None => err.to_string(),
        },
        _ => error.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use proptest::option::of;
    use proptest::prelude::*;

    use super::*;
    use crate::Sample;
    use crate::rig::seeded;

    const SAVED: &str = include_str!("../../tests/fixtures/v1/samples.csv");

    fn read(text: &str) -> Result<Vec<Sample>, Error> {
        Ok(parse(whole_lines(text.as_bytes()), Path::new(FILE))?.1)
    }

    #[test]
    fn a_file_that_a_spreadsheet_saved_again_loses_no_row() {
        let samples = read(SAVED).unwrap();
        assert_eq!(samples.len(), 18);
        for text in [
            SAVED.replace('\n', "\r"),
            format!("\u{feff}{}", SAVED.replace('\n', "\r\n")),
            SAVED.replace('\n', "\n  \n,,,\n"),
            SAVED.to_uppercase(),
        ] {
            assert_eq!(read(&text).unwrap(), samples, "{text:?}");
        }
    }

    #[test]
    fn a_refusal_names_the_cause() {
        for (text, cause) in [
            (SAVED.replace(',', ";"), "separated by commas"),
            (SAVED.replace("\n1,1,", "\n1,n/a,"), "row 1: threads cannot be \"n/a\""),
            (SAVED.replace("\n1,1,", "\n1,1,1,"), "row 1: it has 23 cells for 22 columns"),
        ] {
            let message = read(&text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn a_row_is_added_in_the_files_own_columns_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let add_to = |text: &str| {
            fs::write(folder.path().join(FILE), text).unwrap();
            let sample =
                Sample { nodes: 77, probe_rate: Some(1.0), ..read(SAVED).unwrap().remove(0) };
            let mut rows = Rows::open(folder.path()).unwrap();
            rows.add(&sample).map(|()| rows.all)
        };
        let with_notes: String =
            SAVED.lines().map(|line| format!("\"a, note\",{line}\r\n")).collect();
        let samples = add_to(&with_notes).unwrap();
        assert_eq!((samples[18].nodes, samples[18].probe_rate), (77, None));
        assert_eq!(load::<Sample>(folder.path(), false).unwrap(), samples);

        assert!(add_to("format,threads\n").unwrap_err().to_string().contains("missing field"));
        assert_eq!(fs::read(folder.path().join(FILE)).unwrap(), b"format,threads\n");
    }

    prop_compose! {
        fn sample()(
            threads in 1_u32..,
            nodes: u64,
            elapsed_ms in 0.001..1e6,
            depth: Option<u32>,
            memory_mib in of(0.0..1e6),
            branch_misses in of(0..2_u64),
        ) -> Sample {
            let blank = Sample { format: FORMAT, ..Sample::default() };
            Sample { threads, nodes, elapsed_ms, depth, memory_mib, branch_misses, ..blank }
        }
    }

    proptest! {
        #![proptest_config(seeded(20))]

        #[test]
        fn any_samples_round_trip_and_unavailable_stays_so(
            samples in prop::collection::vec(sample(), 1..20),
        ) {
            let folder = tempfile::tempdir().unwrap();
            for sample in &samples {
                Rows::open(folder.path()).unwrap().add(sample).unwrap();
            }
            prop_assert_eq!(load::<Sample>(folder.path(), false).unwrap(), samples);
        }
    }
}
