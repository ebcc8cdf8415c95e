const os = require("os");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = async (context) => {
  const command = vscode.workspace.getConfiguration("respin").get("path");
  // Not in the workspace, where Windows would look for the program first.
  const server = { command, args: ["lsp"], options: { cwd: os.homedir() } };
  client = new LanguageClient("respin", "respin", server, {
    documentSelector: [{ language: "opencl" }, { language: "llvm" }, { scheme: "file", pattern: "**/*.h" }],
    middleware: {
      window: {
        showDocument: async ({ uri }) => {
          const options = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
          await vscode.window.showTextDocument(vscode.Uri.parse(uri), options);
          return { success: true };
        },
      },
    },
  });
  const showIr = ({ document, selection: { active } }) => {
    const place = { line: active.line, character: active.character };
    vscode.commands
      .executeCommand("respin.showOptimizedIr", document.uri.toString(), place)
      .then(undefined, (error) => vscode.window.showInformationMessage(error.message));
  };
  context.subscriptions.push(vscode.commands.registerTextEditorCommand("respin.showIrAtCursor", showIr));
  await client.start();
};

exports.deactivate = () => client?.stop();
