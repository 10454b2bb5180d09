// What the server sends and takes.

/**
 * What the user has chosen for a script. It is kept as a draft.
 * @typedef {object} Choices
 * @property {string | null} [file] With none, the script runs once.
 * @property {number} [dropped] When the file was last dropped, so that one of the same name is read again.
 * @property {string | null} [sheet]
 * @property {string | null} [encoding]
 * @property {Record<string, string>} [map] The parameter of each column, by its heading.
 * @property {Record<string, string>} [values] The values that are the same for every row.
 * @property {string[]} [defaults] The values whose default the user wants in every row.
 * @property {Record<string, string>} [once] The values for a run with no table, which no row must get by mistake.
 * @property {string | null} [dates]
 * @property {string | null} [decimal]
 * @property {number[]} [left_out]
 * @property {number[]} [confirmed]
 * @property {number} [unrecorded] A row with the recorded values, of which the user has said that the app lacks it.
 * @property {boolean} [is_guessed] Whether the match is a guess that the user has not changed.
 * @property {boolean} [repeats_other_files]
 * @property {boolean} [keep_going]
 */

/** @typedef {"faulty" | "check" | "failed" | "waiting" | "skipped" | "done" | "left_out"} Kind */
/** @typedef {{ text: string, step: string | null, app_message: string | null, picture: string | null, report: string }} Trouble */

/**
 * @typedef {object} Row
 * @property {number} number
 * @property {string[]} cells
 * @property {Kind} kind
 * @property {string} label
 * @property {string} note
 * @property {string[]} faulty_columns
 * @property {"take_back" | "confirm" | "dates" | "decimal" | null} remedy
 * @property {boolean} takes_verdict
 * @property {boolean} is_correction
 * @property {Trouble | null} trouble
 */

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} name
 * @property {string | null} parameter
 * @property {string | null} likely_parameter The one that it seems to be for, if it gives none.
 * @property {boolean} is_output
 * @property {string} example
 * @property {[string, string] | null} conversion A cell, and the other form in which the app gets it.
 * @property {string} longest
 */

/**
 * @typedef {object} Table
 * @property {string[]} sheets
 * @property {string} sheet
 * @property {Column[]} columns
 * @property {{ text: string, remedy: "encoding" | "sheet" | "match" | "default" | "afresh" | null } | null} fault
 * @property {number[]} faulty
 * @property {Row | null} first_faulty
 * @property {Row | null} first_to_check
 * @property {Row | null} first_failed
 * @property {number[]} may_be_new
 * @property {Row | null} recorded The row that the script was recorded with.
 * @property {[number, string] | null} elsewhere
 * @property {number} pending
 * @property {number} done
 */

/**
 * @typedef {object} Parameter
 * @property {string} name
 * @property {string | null} description
 * @property {string | null} sample
 * @property {"column" | "fixed" | "secret" | "missing"} source
 * @property {number | null} column
 * @property {string | null} value
 * @property {string | null} fault
 */

/**
 * @typedef {object} View
 * @property {Choices} choices
 * @property {string} description
 * @property {string} prerequisites
 * @property {string | null} app
 * @property {boolean} needs_model
 * @property {string} stop_key
 * @property {Parameter[]} parameters
 * @property {Table | null} table
 * @property {Trouble | null} trouble
 */

/**
 * @typedef {object} Run
 * @property {string} script
 * @property {boolean} has_table
 * @property {boolean} is_trial
 * @property {string} trace
 * @property {"running" | "pausing" | "paused" | "stopping"} state
 * @property {number | null} row
 * @property {number | null} index
 * @property {string} step
 * @property {number} ended
 * @property {number} troubled
 * @property {number} total
 * @property {number | null} seconds_left
 * @property {"done" | "failed" | "stopped" | null} outcome
 */

/**
 * A script's page, as each of its parts needs it.
 * @typedef {object} Batch
 * @property {string} script
 * @property {View} view
 * @property {Choices} choices
 * @property {(change: Choices) => void} choose
 * @property {() => void} reload
 * @property {Run | undefined} run The script's run that is under way, or else its last.
 * @property {boolean} isRunning
 * @property {(row: Row) => void} showRow
 */

export {};
