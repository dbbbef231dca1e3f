// The script of the HTML report. It runs in the reader's browser.
import type { FileDetail, Overview } from "../model";
import { element, readData } from "./dom";
import { overviewView } from "./overview";
import { currentRoute } from "./route";
import { SourceView } from "./source-view";

async function main(): Promise<void> {
  const overview = await readData<Overview>("overview");
  document.title = `${overview.title} · WeaveC report`;
  const home = overviewView(overview);
  const stage = document.body.appendChild(element("div"));
  const details: Promise<FileDetail>[] = [];
  let source: SourceView | undefined;
  let homeScroll = 0;

  async function show(): Promise<void> {
    const address = location.hash;
    const route = currentRoute();
    if (!route || !overview.files[route.file]) {
      source = undefined;
      stage.replaceChildren(home);
      scrollTo(0, homeScroll);
      return;
    }
    if (home.isConnected) homeScroll = scrollY;
    details[route.file] ??= readData(`file-${route.file}`);
    const detail = await details[route.file];
    // The reader may have gone elsewhere while the file was unpacked.
    if (address !== location.hash) return;
    source = new SourceView(overview, detail, route);
    stage.replaceChildren(source.node);
    source.start();
  }

  addEventListener("hashchange", show);
  addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (!ctrlKey && !metaKey && (key === "n" || key === "p")) source?.step(key === "n" ? 1 : -1);
  });
  await show();
}

main();
