const PAGE_SIZE = 8;
const CUSTOMERS = ["Acme Tools", "张三五金", "Miller & Sons", "Northwind", "杭州茶叶"];
const ORDERS = Array.from({ length: 20 }, (_, index) => [
  String(index + 101).padStart(5, "0"),
  CUSTOMERS[index % CUSTOMERS.length],
  (40 + index * 17.25).toFixed(2),
]);

function showPage(start) {
  const end = Math.min(start + PAGE_SIZE, ORDERS.length);
  const body = document.querySelector("tbody");
  body.replaceChildren();
  for (const order of ORDERS.slice(start, end)) {
    const row = body.insertRow();
    for (const text of order) row.insertCell().textContent = text;
  }
  document.querySelector("span").textContent = `${start + 1}-${end} of ${ORDERS.length}`;
  const next = document.querySelector("button");
  next.disabled = end === ORDERS.length;
  next.onclick = () => showPage(end);
}

showPage(0);
