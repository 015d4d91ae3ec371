//! `order export`: every matching order, a page at a time.

use std::io::{Write, stdout};

use anyhow::Result;
use flashgate_core::order::Order;
use flashgate_gateway::admin::Entry;
use jiff::Timestamp;
use serde::Serialize;

use crate::{client::Client, output::Output};

const COLUMNS: [&str; 16] = [
    "id",
    "offer",
    "buyer",
    "variant",
    "sku",
    "quantity",
    "amount",
    "amount_minor",
    "currency",
    "state",
    "created_at",
    "pay_by",
    "paid_at",
    "ended_at",
    "payment",
    "withdrawn",
];

pub async fn run(client: &Client, filter: &impl Serialize, out: Output) -> Result<()> {
    let mut first = true;
    client
        .pages("orders", filter, |entries: Vec<Entry>| {
            let page = if out.json {
                json_lines(&entries)
            } else {
                csv(&entries, std::mem::take(&mut first))
            };
            Ok(stdout().write_all(&page?)?)
        })
        .await
}

fn json_lines(entries: &[Entry]) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    for entry in entries {
        serde_json::to_writer(&mut lines, entry)?;
        lines.push(b'\n');
    }
    Ok(lines)
}

fn csv(entries: &[Entry], with_header: bool) -> Result<Vec<u8>> {
    let mut rows = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    if with_header {
        rows.write_record(COLUMNS)?;
    }
    for Entry { order, offer, sku, .. } in entries {
        let Order { id, buyer, variant, quantity, amount, state, payment, withdrawn, .. } = order;
        let times: [Option<Timestamp>; 4] =
            [Some(order.created_at), order.pay_by, order.paid_at, order.ended_at];
        let names = [Some(&**buyer), variant.as_deref(), sku.as_deref()].map(cell);
        let money = (amount.decimal(), amount.amount_minor, amount.currency);
        rows.serialize((
            id,
            offer,
            names,
            quantity,
            money,
            state,
            times,
            cell(payment.as_deref()),
            withdrawn,
        ))?;
    }
    Ok(rows.into_inner()?)
}

/// A spreadsheet would run text that starts like a formula. After an apostrophe it stays text.
fn cell(text: Option<&str>) -> String {
    let text = text.unwrap_or_default();
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@', '\'']) { "'" } else { "" };
    [guard, text].concat()
}
