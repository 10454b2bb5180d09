// A table of stock. The address says how many `rows` it has, and of which `kind` it is.

const query = new URLSearchParams(location.search);
const count = Number(query.get("rows"));
const titles = ["Code", "Name", "Price"];
const app = document.querySelector("#app");

// Each third row is the same as the next two.
const rows = Array.from({ length: count }, (_, index) => {
  const number = Math.floor(index / 3);
  return {
    id: index,
    Code: String(number).padStart(5, "0"),
    Name: `零件 ${number}`,
    Price: `${number % 900}.50`,
  };
});
const markupOf = (some) =>
  some.map((row) => `<tr>${titles.map((title) => `<td>${row[title]}</td>`).join("")}</tr>`).join("");

function showTable(some) {
  const header = titles.map((title) => `<th>${title}</th>`).join("");
  app.innerHTML = `<table><thead><tr>${header}</tr></thead><tbody>${markupOf(some)}</tbody></table>`;
  return app.querySelector("tbody");
}

const kinds = {
  plain: () => showTable(rows),
  virtual() {
    const columns = titles.map((title) => ({ key: title, dataKey: title, title, width: 150 }));
    const options = { columns, data: rows, width: 500, height: 600, rowHeight: 30 };
    Vue.createApp({ render: () => Vue.h(ElementPlus.ElTableV2, options) }).mount(app);
  },
  // It redraws at once, and fetches each hundred prices only when they are scrolled to.
  fetching() {
    app.innerHTML = `<div style="height: 400px; overflow: auto; overflow-anchor: none"><div></div></div>`;
    const [scroller, room] = app.querySelectorAll("div");
    const answered = new Map([[0, true]]);
    const draw = () => {
      const first = Math.floor(scroller.scrollTop / 30);
      const shown = rows.slice(first, first + 15).map((row) => {
        const part = Math.floor(row.id / 100);
        if (!answered.has(part)) {
          answered.set(part, false);
          fetch("stock.js").then(() => answered.set(part, true) && draw());
        }
        return answered.get(part) ? row : { ...row, Price: "" };
      });
      room.style = `box-sizing: border-box; height: ${count * 30}px; padding-top: ${first * 30}px`;
      room.querySelector("tbody").innerHTML = markupOf(shown).replaceAll("<tr>", '<tr style="height: 30px">');
    };
    room.innerHTML = `<table style="border-spacing: 0"><tbody></tbody></table>`;
    scroller.addEventListener("scroll", draw);
    draw();
  },
  growing() {
    const body = showTable(rows.slice(0, 60));
    addEventListener("scroll", () => {
      if (scrollY + innerHeight < document.body.scrollHeight - 20) return;
      const loadMore = () =>
        body.insertAdjacentHTML("beforeend", markupOf(rows.slice(body.rows.length).slice(0, 60)));
      setTimeout(loadMore, 100);
    });
  },
};
kinds[query.get("kind")]();
