//! The limit on HTTP/2 streams, in raw frames, since a client library would obey it.

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::timeout,
};

use crate::support::{Database, Installation, PATIENCE};

const STREAMS: u32 = 256;

// RFC 9113.
const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
const DATA: u8 = 0;
const HEADERS: u8 = 1;
const RST_STREAM: u8 = 3;
const SETTINGS: u8 = 4;
const ACK: u8 = 1;
const END_STREAM: u8 = 1;
const END_HEADERS: u8 = 4;
const MAX_CONCURRENT_STREAMS: [u8; 2] = [0, 3];
const REFUSED_STREAM: [u8; 4] = [0, 0, 0, 7];

/// `POST http://shop/v1/offers/a/token` in HPACK. It stays open for as long as its body is due.
const REQUEST: &[u8] = b"\x83\x86\x01\x04shop\x04\x12/v1/offers/a/token";

fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    let length = (payload.len() as u32).to_be_bytes();
    [&length[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat()
}

/// The kind, stream and payload of the next frame whose kind is among `kinds`.
async fn next(socket: &mut TcpStream, kinds: &[u8]) -> (u8, u32, Vec<u8>) {
    loop {
        let mut head = [0; 9];
        timeout(PATIENCE, socket.read_exact(&mut head)).await.unwrap().unwrap();
        let [a, b, c, kind, _, stream @ ..] = head;
        let mut payload = vec![0; u32::from_be_bytes([0, a, b, c]) as usize];
        socket.read_exact(&mut payload).await.unwrap();
        if kinds.contains(&kind) {
            return (kind, u32::from_be_bytes(stream), payload);
        }
    }
}

#[tokio::test]
async fn the_stream_limit_is_announced_and_only_a_stream_past_it_is_refused() {
    let shop = Installation::new(Database::Sqlite).await;
    let edge = shop.serve("edge").await;
    let mut socket = TcpStream::connect(&edge.public).await.unwrap();
    socket.write_all(&[PREFACE, &frame(SETTINGS, 0, 0, &[])].concat()).await.unwrap();

    let (.., settings) = next(&mut socket, &[SETTINGS]).await;
    let limit = settings.chunks(6).find_map(|each| each.strip_prefix(&MAX_CONCURRENT_STREAMS));
    assert_eq!(limit, Some(&STREAMS.to_be_bytes()[..]));

    let id = |index: u32| 2 * index + 1;
    let mut frames = frame(SETTINGS, ACK, 0, &[]);
    frames.extend((0..=STREAMS).flat_map(|index| frame(HEADERS, END_HEADERS, id(index), REQUEST)));
    socket.write_all(&frames).await.unwrap();
    let refusal = next(&mut socket, &[HEADERS, RST_STREAM]).await;
    assert_eq!(refusal, (RST_STREAM, id(STREAMS), REFUSED_STREAM.into()));

    let last = id(STREAMS - 1);
    socket.write_all(&frame(DATA, END_STREAM, last, b"{}")).await.unwrap();
    let (kind, stream, _) = next(&mut socket, &[HEADERS, RST_STREAM]).await;
    assert_eq!((kind, stream), (HEADERS, last));
}
