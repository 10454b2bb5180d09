//! `deskhand-scripted-model TURNS.json` plays the turns in a file. It prints its address, and
//! serves until its input closes.

use std::error::Error;
use std::{env, fs, io};

use deskhand_scripted_model::{ScriptedModel, Turn};

fn main() -> Result<(), Box<dyn Error>> {
    let file = env::args_os().nth(1).ok_or("name a JSON file of turns")?;
    let turns: Vec<Turn> = serde_json::from_slice(&fs::read(file)?)?;
    println!("{}", ScriptedModel::playing(turns)?.url());
    io::copy(&mut io::stdin(), &mut io::sink())?;
    Ok(())
}
