/* The start of a program. Rust asks Windows for the arguments itself. */

int _DllMainCRTStartup(void *library, unsigned long reason, void *reserved);
int main(int count, char **arguments);
void exit(int status);

void mainCRTStartup(void) {
    _DllMainCRTStartup(0, 1, 0);
    exit(main(0, 0));
}
