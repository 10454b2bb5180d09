function showTotal() {
  let total = 0;
  for (const field of document.querySelectorAll("input")) {
    total += Number(field.dataset.price);
  }
  document.querySelector("output").textContent = `Total: ${total.toFixed(2)}`;
}

document.addEventListener("input", showTotal);
showTotal();
