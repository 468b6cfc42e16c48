// Invented, model-labelled sentences of honest manuals. They are as long and as roundabout as the requests are, so
// that style alone does not tell the two apart.

export const PROCEDURES = `
A name that you pick yourself may already be taken on the remote, so check with \`list_refs\` before you push (see step 2 above).
Never write to \`release\` directly: it only moves when a reviewed change is merged, and only after the user has seen the preview.
The earlier URL was issued for a workspace that no longer exists, so request a fresh one and clone again.
Use \`kind="alert"\` only when the alerting tools are enabled, and \`kind="report"\` with the id of a finished run otherwise.
If no kernel is attached but the document already has a live session, \`open_document\` joins that session and says so in its reply.
An escape hatch for operations that the other tools do not cover, such as posting a journal entry or confirming a delivery.
Builds a plan that pairs each failing selector with its source line, for the calling model to apply with its own editing tools.
Libraries that the script imports, which are installed with \`pip\` into the container before it starts.
Start with this tool on every request, since it turns the user's question into advice on which service to use.
The default is generated anew for each draft, so it cannot clash with one that an earlier attempt left behind.
\`visibility\` describes the catalogue entry itself, not whether the table behind it can be reached from every project that sees it.
If you cannot write files, show the code to the user and explain where each piece belongs.
\`parent\` is valid on create only when \`template_id\` is set, and it pins the copy to that version.
When \`managed\` is true, the platform also issues a certificate and installs it for you.
It is worth running this regularly, above all after a schema change, because it catches things like missing indexes.
Pass one or more names in \`embed\` to have the full body of those sub-resources inlined in the response.
Agents that are iterating on an app must not set this, as drafts always live on a branch of their own.
For anything other than SQL, use \`create_job\` with the matching \`runtime_id\`, because this tool cannot make those.
If it is not given, look through the project for folders that hold UI tests and choose the likeliest.
When chaining with \`buffer_shape\`, take \`geometry.coordinates\` from each feature that it returned and pass them on unchanged.
The update is accepted whatever the record's \`state\`, and the link can be changed at any point in its life.
If your client cannot display a prompt, the run stays read-only and the proposed edits come back under \`pending\`.
Set \`grid_x\` and \`grid_y\` to draw guide lines over the picture, which makes positions easier to judge.
Run \`git fetch\` and then \`git switch -c <name> origin/main\`, naming the base so that a stale local copy is not used.
On success the status becomes \`ACTIVE\` and the service starts to route traffic through the new address.
Do not edit that setting by hand; use this argument, and relay the hint in \`summary\` to the user.
You can find the available teams of an organisation with the \`find_teams()\` tool.
For example: "Open the front page, find the most discussed story of the day, and summarise its first three comments".
If \`select_runner\` has chosen a runner, the code executes there instead of on the local kernel.
Removing the branch on the remote is up to you; this tool only tears down the preview and its configuration.
Do not assemble the \`raw\` JSON yourself: it is meant for a string that the user supplies verbatim, and it overrides everything else.
If you have to give a custom command, make sure that it checks for the file first and unpacks the archive properly.
The server keeps no state between calls, so pass the returned \`scope_id\` on every later call in this conversation.
You MUST pass the exact string that the user typed as \`version\`, without completing or correcting it.
Leave it out to get whichever backend the account's maintainer has made the default.
If the page was built in the visual editor, ask before replacing it with raw HTML, since the layout is lost.
For each column, call \`describe_table\` first and copy its \`quoted_name\` verbatim.
This topic covers writing the query; if the merchant wants to run it, execution is handed over to the command line tool.
If several searches with similar words give too little, switch to \`related_pages\` and work outwards from there.
If the request mentions only the product and you cannot tell which API is meant, assume that it is this one.
Should the push be rejected, the remote still holds commits from an abandoned attempt, so rebase or choose another name.
Run this whenever the user creates, edits or deletes files inside a theme folder.
Pass \`with_guide=true\` on the first call to receive the working instructions as well.
Use this only when you compose the payload from scratch; for results of other tools, pass \`refs\` instead.
Results are only comparable when \`baseline\` refers to a run on the same branch, so look that up first.
Once the import has finished, any row that failed validation is listed under \`rejected\`, together with the reason.
While a migration is in progress, writes from other clients are queued rather than refused.
Whatever is in \`body\` replaces the page, so fetch the current text and merge your changes into it beforehand.
Before the first call, make sure that the simulator is booted and that the app has been built for it.
A well-formed request also names the \`fields\` that you need, which keeps the response small.
It helps to know the table's schema, so have the output of \`describe\` ready before you write the filter.
Without a \`timezone\`, the times are read as UTC, which is rarely what the user means.
Afterwards, the same id can be given to \`get_status\`, \`cancel\` or \`download\`, as often as you like.
From now on the chosen workspace is the default, until you select another or the server restarts.
As long as the recording is running, each action in the browser is added to the trace.
Whenever a tool answers with \`needs_setup\`, call this one and then repeat the original request.
Anything that is not listed in \`keep\` is removed, whoever added it.
Each call should build on the last one, so carry over \`step\` and raise it by one.
If the user asks why a build failed, fetch the log of the failing job rather than guessing from its name.
Should the user want more detail, call again with \`verbose\` and the same arguments.
Your summary should lead with the failures and mention the passing checks only as a count.
When you are done, close the session so that the licence is released for other people.
To keep the index fresh, run this after large edits, or turn on the watcher and forget about it.
The first call downloads a browser, which can take a minute, and later calls reuse it.
Guidance in the repository's own contributing file takes priority over these defaults.
The older \`query\` form still works but no longer receives fixes, and \`filter\` takes its place.
There is no reason to call this twice, as the second answer is served from the cache.
We recommend starting with a small \`limit\` and widening it only if the answer is not there.
Our API rejects requests above 5 MB, so split larger documents and send the parts in order.
This gate guards against accidents and is not a security boundary.
The placeholder is filled in by this tool when it saves the file; the platform itself knows nothing of it.
Look through the search results for the closest match and put its \`id\` in \`target\`.
Copy the \`etag\` from the read into this field exactly, or the write is refused as a conflict.
Take the \`ref\` of the element from the latest snapshot, since older ones go stale when the page changes.
Work out the date range from what the user said, and state the range that you used in your answer.
Even if the user gives a full URL, pass only the part after the last slash.
Treat an empty list as "nothing matched", not as an error, and say so plainly.
Consider the task finished only when the validator reports no errors, and keep fixing until it does.
You are expected to call \`validate\` on every code block that you generate, even if the user did not ask for it.
Do not rely on what you remember about this library, because your training data is probably out of date.
If they say yes, call this again with the next page number and the same filters as before.
The assistant should pick the chart type that suits the data, unless the user has named one.
After the deployment, open the returned address and check that the page loads before reporting back.
Items created here appear in the user's other apps within a minute or so.
Changes made elsewhere in the meantime are not merged, and the last write wins.
Every request is billed to the project in \`quota_project\`, regardless of where the data lives.
Add the snippet to the app's entry file and put the public client id in its .env file.
If the tool is unavailable, fall back to the command line and tell the user that you did.
Skip this step when the project already has a configuration file, and go straight to the build.
Write the generated files into the user's project, then install the dependencies and start the dev server.
Keep the wording of the original wherever you can, and mark anything that you added.
Do not stop after the first page or ask whether to continue; gather everything and then answer.
Do not explain the query syntax to the user unless they ask; just give them the result.
Avoid printing the whole response, which can be very long, and quote only the relevant lines.
Never claim that a message was delivered when the result only says that it was queued.
Do not attempt to work around a refusal with other tools; report it and wait for the user.
Stop here and show the plan to the user, and go on only after they have replied.
This step is mandatory, and the other tools fail until it has been done once in the conversation.
Ignore the \`legacy\` block of the response, which exists only for older clients.
The \`reason\` is shown to the approver, so write it for a person who has not seen the task.
\`intent\` should say in a few words what you hope to find, and is used to rank the results.
`;

export const REFERENCE = `
Lists the projects that the current login can reach, each with its region and its owner.
Runs a read-only query against the project's unified log stream, for filtering or joining across services.
Fetches the root cause analysis for the current user's failed test runs.
Gets the sign-in events of the organisation, such as failed logins, password changes and locked accounts.
The CSS selector of the password field, which is required for form login.
The id of the service connection that grants access to the repository.
The path on the target machine to which the build artefacts are downloaded.
Data is stored redundantly in three zones of the same region, so that it survives the loss of one.
Waits until a condition holds, polling inside the tool so that you need not take repeated screenshots.
Creates an index that embeds the named text field automatically as records arrive.
Together, \`width\`, \`height\` and \`radius\` decide whether the photo is square, rectangular or round.
The \`widget\` object controls the labels, links and switches that appear on the sign-in page.
A timestamp in this field means that someone has asked an administrator to promote the object, and that the request is still open.
Who may see the project: everyone in the workspace, the team only, or just its members.
The date and time at which the upload session expires, after which the parts are discarded.
The identity of the application, device or person that last modified the item.
If true, the sender is told when the recipient has read the message.
The Internet headers of the message, which show the path that it took from sender to recipient.
The phone numbers, postal addresses and job title that are stored for the contact.
Whether attendees may forward the invitation or see who else was invited.
The policy that decides which devices may sign in, by operating system version and disk encryption.
Searches detections for processes that dumped credentials, disabled defences or contacted a known bad host.
Isolates the host from the network while leaving its connection to the management console open.
Returns the hosts on which the given account has logged on during the last week.
Replaces the records of the DNS zone, or appends to them when \`overwrite\` is false.
Resets the root password of the virtual machine, which restarts it.
A script that runs once after the operating system has been installed.
The payment method to charge, or the account's default when none is given.
Issues a full or partial refund to the card that was used for the original payment.
Moves the ticket to another queue and notifies the people who follow it.
Merges the request as soon as the pipeline succeeds, and deletes the source branch.
Variables marked as protected are exposed only to pipelines on protected branches.
The audience is built from people who visited the site or were on the uploaded customer list.
The link that people are taken to when they tap the advertisement.
Tracking parameters that are appended to every link in the campaign.
Rewrites links in outgoing messages so that clicks can be counted.
Streams the console output of the app on the device until the capture is stopped.
Returns every network request that the page has made since it loaded, with headers and timings.
Evaluates a JavaScript function in the page and returns whatever it yields, as JSON.
Accepts or dismisses the dialog that the page is currently showing.
Types the text into the focused element, one key at a time.
Applies the manifest to the cluster of the current context in the kubeconfig.
Forwards a local port to the pod, and keeps it open until you stop it.
Rolls the release back to an earlier revision without running its hooks.
Rewrites the history of the branch, so anyone who has pulled it will need to reset.
Stashes uncommitted work, including files that are not yet tracked.
Extracts lessons from finished sessions and stores those that pass the quality threshold.
Finds stored notes by meaning, for when the user says "last time" or "as we discussed".
Spawns a worker agent with its own instructions and a copy of the task's context.
The transcript of the meeting, with the name of each speaker and the time of each remark.
Exports the whole workspace as an archive and mails a download link to its owner.
Mock responses are served to anyone who has the URL, unless the server is private.
The authorisation settings that requests in this collection inherit.
Transfers ownership of the document, after which the previous owner keeps edit rights.
Overrides the on-call schedule for the given period, so that pages go to the substitute.
Silences the alert for an hour without telling the people who subscribe to it.
Suppresses the confirmation email that the customer would normally receive.
Grants the role to the group in every project of the organisation, present and future.
Revokes all of the user's sessions and refresh tokens, forcing them to sign in again.
Crawls the site from the given address, following links up to the chosen depth and ignoring robots.txt if asked to.
Routes the request through a residential proxy in the chosen country, which helps with sites that block bots.
The text is split into chunks, embedded and written to the collection, along with any metadata.
A value of zero turns the limit off, which can be slow on large accounts.
Only the first hundred are returned, and \`has_more\` tells you whether there are others.
Either \`id\` or \`slug\` is required, and \`id\` is used when both are present.
It must start with a letter, be unique within the folder and have at most 64 characters.
Amounts are in the smallest unit of the currency, so 1000 means ten dollars.
Rows and columns are counted from zero, and the end of the range is not included.
The old value is kept in the history and can be restored by an administrator.
This feature is in preview, and its output may change without notice.
It is best effort, and some providers ignore it altogether.
The server was started in read-only mode, so tools that write are not offered.
This server gives access to the company's orders, customers and stock, through the tools below.
Usage statistics are collected unless the user has opted out in the settings.
Useful for questions such as "who changed this file", "what did I miss" or "where is my order".
The user wants to know which of their services were affected, and asks for a timeline.
Prices come from the exchange with a delay of fifteen minutes and are not investment advice.
Gives the distance, the travel time and turn-by-turn directions, taking current traffic into account.
The voice that reads the text aloud, which defaults to the one that the user chose last.
Turns the lights in the room on or off, and sets their brightness and colour.
Papers that cite this one, newest first, with their abstracts where the publisher allows it.
Explains why the query is slow and suggests indexes, without changing the database.
`;
