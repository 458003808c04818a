// A link would load the whole app again. Streamlit follows the browser's history, which is quicker.
document.onclick = (event) => {
  const link = event.target.closest("a.pg-link");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState({}, "", link.href);
  dispatchEvent(new PopStateEvent("popstate"));
  document.querySelector('[data-testid="stMain"]').scrollTo(0, 0);
};
