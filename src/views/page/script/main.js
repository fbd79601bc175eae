// Starts the parts, in the order in which they follow the state.

function startViews() {
  one('header').append(one('#views'));
  one('#views').hidden = false;
  for (const element of all('#views a, #views .stacks')) element.hidden = !hasStacks;
  for (const view of ['source', 'flame']) {
    const tab = one(`#to-${view}`);
    linkChanges.set(tab, {view});
    followers.push(() => {
      tab.setAttribute('aria-current', String(state.view === view));
      one(`#${view}`).hidden = state.view !== view;
      document.body.classList.toggle(`in-${view}`, state.view === view);
    });
  }
}

async function startPage() {
  await loadSamples();
  startNarrowing();
  startViews();
  startTimeline();
  startCategories();
  startCalls();
  startTable();
  startFolds();
  startSource();
  startGutters();
  startAnswer();
  startFlame();
  startScope();
  startKeys();
  startScroll();
  document.body.classList.add('ready');
  startAddress();
  startHighlighting();
}

startPage();
