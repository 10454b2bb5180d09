//! Why a file cannot be read as a table.

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Why a file cannot be read as a table. Its text follows the file's name, and is worded for the command line.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum ReadError {
    #[error("It cannot be read: {0}. Check the path.")]
    Io(String),
    #[error("It is over {} MiB. Split it.", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("It holds over {cells} cells or {mebibytes} MiB of text. Split it.")]
    TooManyCells { cells: usize, mebibytes: usize },
    #[error("It is no workbook, and has no sheets. Leave out --sheet.")]
    NoWorkbook,
    #[error("It has no sheet {name:?}. Its sheets are {sheets:?}.")]
    NoSheet { name: String, sheets: Vec<String> },
    #[error("It cannot be read as a workbook: {0}. Save it again as .xlsx, with no password.")]
    BadWorkbook(String),
    #[error("Its cells are out of order in row {0}. Save it again.")]
    OutOfOrder(u32),
    #[error("{0}")]
    UnknownEncoding(String),
    #[error("It is neither a workbook nor text. For UTF-16 with no BOM, give --encoding utf-16le.")]
    NotText,
    #[error(
        "Line {line} holds bytes that are not {encoding} text. Name its encoding with --encoding, or mend that line."
    )]
    WrongEncoding { line: usize, encoding: &'static str },
    #[error("It is a web page or XML. Open it in a spreadsheet, and save it as .xlsx.")]
    Markup,
    #[error("Row {row} cannot be read: {why}.")]
    BadRow { row: u32, why: String },
    #[error("Row {0} opens a quote that is never closed. Write \"\" for a quote in a value.")]
    OpenQuote(u32),
}
