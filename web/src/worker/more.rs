//! The requests that scoring does not need. Their code is loaded when the first of them comes.

use claimbench_core::analysis::annotation::{Bundle, Decisions};
use claimbench_core::model::Detail;
use claimbench_core::model::selection::Filter;
use claimbench_core::{Error, Input, Result};
use claimbench_web::{Request, Sort};
use futures::future::LocalBoxFuture;

use crate::{Reply, State, audit, boards, browse, card, files, only, page, prompts, timeline};

pub type Answer = fn(&mut State, Request, Vec<Input>) -> LocalBoxFuture<Result<Reply>>;

pub fn answer(state: &mut State, request: Request, inputs: Vec<Input>) -> LocalBoxFuture<'_, Result<Reply>> {
    Box::pin(async move {
        let State { releases, uploads, audits, boards, browser } = state;
        Ok(match request {
            Request::Card { release } => Reply::json(card::document(releases, &release).await?),
            Request::Download { release, file } => {
                Reply::bytes(card::download(&*releases.open(&release).await?, file).await?)
            }
            Request::Audit { release } => Reply::json(audit::shown(audits.of(releases, &release).await?)),
            Request::ExportAudit { release, format } => {
                Reply::bytes(audits.of(releases, &release).await?.render(format))
            }
            Request::Prompts(order) => {
                let (summary, parts) = prompts::write(state, &order).await?;
                Reply(page::ok(summary), Some(files::blob(&parts)))
            }
            Request::Claims(selection, page) => {
                let mut page = browser.page(releases, audits, selection, page).await?;
                // Our releases keep their media in an archive of its own, which need not have been opened.
                for Detail { media_files, media_paths, .. } in page.claims.iter_mut().map(|claim| &mut claim.detail) {
                    media_paths.retain(|it, path| !media_files.contains_key(it) || releases.local_file(path).is_ok());
                }
                Reply::json(page)
            }
            Request::Timeline(mut selection) => {
                let dates =
                    Vec::from_iter(selection.filters.extract_if(.., |condition| condition.starts_with("date=")));
                let (opened, listed) = browse::select(releases, audits, &selection).await?;
                let claims = Vec::from_iter(listed.into_iter().map(|(position, _)| position));
                let in_range = Filter::parse(&opened.release, &dates)?.select(&opened.release);
                Reply::json(timeline::of(&opened.release, &claims, &in_range, selection.sort == Sort::Shuffled))
            }
            Request::Medium { path } => Reply::bytes(releases.local_file(&path)?.read_all()?),
            Request::Thumbnail { release, path } => Reply::bytes(releases.thumbnail(&release, &path).await?),
            Request::CheckBundle => {
                Reply::bytes(serde_json::to_vec(&Bundle::read(only(&inputs)?)?).map_err(Error::new)?)
            }
            Request::ReadDecisions { bundle } => {
                let bundle = Bundle::read(&Input::from_bytes("the bundle", bundle))?;
                Reply::json(Decisions::read(only(&inputs)?, &bundle)?)
            }
            Request::Paper(job) => Reply::bytes(state.paper(&job).await?),
            Request::Board(job, filter) => Reply::json(state.standings(&job, &filter).await?),
            Request::Trends { release, filter } => Reply::json(state.trends(&release, &filter).await?),
            Request::AddReported { release } => Reply::json(boards.add_reported(release, only(&inputs)?)?),
            Request::Submit { release, upload } => {
                Reply::bytes(boards::zipped(&releases.open(&release).await?, uploads, &upload)?)
            }
            _ => return Err(Error::new("the worker does not know this request")),
        })
    })
}
