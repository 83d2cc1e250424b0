// Not a module, so that it runs where those cannot, and says why.
if (location.protocol === "file:") document.documentElement.dataset.stuck = "from-a-file";
else addEventListener("error", (event) => {
  if (event.target.type === "module") document.documentElement.dataset.stuck = "no-script";
}, true);
